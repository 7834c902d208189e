apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
spec:
  replicas: 4
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
        role: frontend
    spec:
      priorityClassName: serving
      containers:
        - name: web
          image: example.com/web:1.0
          resources:
            requests: {cpu: 250m, memory: 128Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: legacy
  namespace: shop
spec:
  replicas: 1
  selector:
    matchLabels:
      app: legacy
  template:
    metadata:
      labels:
        app: legacy
        role: frontend
    spec:
      containers:
        - name: legacy
          image: example.com/legacy:1.0
          env:
            - name: DB_PORT  # from before the preset
              value: "3306"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: miner
  namespace: shop
spec:
  replicas: 1
  selector:
    matchLabels:
      app: miner
  template:
    metadata:
      labels:
        app: miner
    spec:
      priorityClassName: platform
      containers:
        - name: miner
          image: example.com/miner:1.0

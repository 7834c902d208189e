apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
  namespace: shop
spec:
  replicas: 4
  selector:
    matchLabels:
      app: api
  template:
    metadata:
      labels:
        app: api
    spec:
      priorityClassName: serving
      containers:
        - name: api
          image: example.com/api:1.0
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ingress
  namespace: ingress
spec:
  replicas: 4
  selector:
    matchLabels:
      app: ingress
  template:
    metadata:
      labels:
        app: ingress
    spec:
      priorityClassName: critical-infrastructure
      containers:
        - name: ingress
          image: example.com/ingress:1.0
          resources:
            limits: {cpu: "1", memory: 512Mi}

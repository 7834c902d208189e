apiVersion: v1
kind: Namespace
metadata:
  name: acme
  labels:
    example.com/plan: basic
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
  namespace: acme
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
      priorityClassName: tenant-high
      containers:
        - name: api
          image: example.com/api:1.0
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
  namespace: acme
spec:
  replicas: 4
  selector:
    matchLabels:
      app: worker
  template:
    metadata:
      labels:
        app: worker
    spec:
      containers:
        - name: worker
          image: example.com/worker:1.0

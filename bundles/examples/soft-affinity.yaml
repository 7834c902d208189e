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
        version: "1.4"
      annotations:
        usher.dev/affinity: soft-anti
        usher.dev/affinity-topology: topology.kubernetes.io/zone
    spec:
      containers:
        - name: web
          image: example.com/web:1.0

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

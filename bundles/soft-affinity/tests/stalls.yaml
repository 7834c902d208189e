apiVersion: apps/v1
kind: Deployment
metadata:
  name: pair
  namespace: shop
spec:
  replicas: 2
  selector:
    matchLabels:
      app: pair
  template:
    metadata:
      labels:
        app: pair
      annotations:
        usher.dev/affinity: anti
    spec:
      containers:
        - name: pair
          image: example.com/pair:1.0

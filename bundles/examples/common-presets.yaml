apiVersion: v1
kind: Namespace
metadata:
  name: office
  labels:
    example.com/egress: proxy
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: crawler
  namespace: office
spec:
  replicas: 4
  selector:
    matchLabels:
      app: crawler
  template:
    metadata:
      labels:
        app: crawler
        example.com/trust: company
    spec:
      containers:
        - name: crawler
          image: example.com/crawler:1.0

# The next version of the Deployment in shop-cluster.yaml.
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  replicas: 3
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      priorityClassName: serving
      containers:
        - name: web
          image: example.com/web:2.0
          resources:
            requests: {cpu: 1200m}

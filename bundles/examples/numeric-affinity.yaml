# Avoids every node that runs a pod whose tier is above 6.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: quiet
  namespace: shop
spec:
  replicas: 4
  selector:
    matchLabels:
      app: quiet
  template:
    metadata:
      labels:
        app: quiet
        tier: "2"
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchExpressions:
                  - {key: tier, operator: Gt, values: ["6"]}
      containers:
        - name: quiet
          image: example.com/quiet:1.0

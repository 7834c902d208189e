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
      annotations:
        usher.dev/numeric-affinity: "[{\"term\":\"podAntiAffinity.required[0]\",\"written\":[{\"key\":\"tier\",\"operator\":\"Gt\",\"values\":[\"6\"]}],\"count\":1,\"digest\":\"d6624bab80ada00a\"}]"
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - topologyKey: kubernetes.io/hostname
            labelSelector:
              matchExpressions:
              - key: tier
                operator: In
                values:
                - "7"
                - "8"
                - "9"
      containers:
      - name: quiet
        image: example.com/quiet:1.0

apiVersion: v1
kind: Pod
metadata:
  name: app
  annotations:
    clusterpodpreset.usher.dev/shop-pool: a9d4850571c2e6f0
spec:
  containers:
  - name: app
    image: app
  nodeSelector:
    example.com/pool: shop
  tolerations:
  - key: example.com/pool
    value: shop
    effect: NoSchedule

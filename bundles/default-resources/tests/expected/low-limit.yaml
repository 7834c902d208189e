apiVersion: v1
kind: Pod
metadata:
  name: app
  annotations:
    clusterpodpreset.usher.dev/default-resources: 2c96bda4009e6b39
spec:
  containers:
  - name: app
    image: app
    resources:
      limits:
        memory: 64Mi
      requests:
        cpu: 100m

apiVersion: v1
kind: Pod
metadata:
  name: app
spec:
  containers:
    - name: app
      image: example.com/app:1.0
    - name: cache
      image: example.com/cache:1.0
      resources:
        limits:
          memory: 64Mi

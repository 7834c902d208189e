apiVersion: v1
kind: Pod
metadata:
  name: app
  annotations:
    clusterpodpreset.usher.dev/time-zone: 24e1559abe4c9b6e
spec:
  containers:
  - name: app
    image: app
    env:
    - name: TZ
      value: Etc/UTC

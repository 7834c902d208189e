apiVersion: v1
kind: Pod
metadata:
  name: app
  annotations:
    clusterpodpreset.usher.dev/restricted: 48e65ed5d299d850
spec:
  os:
    name: windows
  containers:
  - name: app
    image: app
  securityContext:
    runAsNonRoot: true

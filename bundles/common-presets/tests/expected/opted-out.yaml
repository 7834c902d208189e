apiVersion: v1
kind: Pod
metadata:
  name: app
  annotations:
    podpreset.admission.kubernetes.io/exclude: "true"
spec:
  containers:
  - name: app
    image: app

apiVersion: v1
kind: Pod
metadata:
  name: app
  annotations:
    clusterpodpreset.usher.dev/restricted: 48e65ed5d299d850
spec:
  initContainers:
  - name: migrate
    image: app
    securityContext:
      allowPrivilegeEscalation: false
      capabilities:
        drop:
        - ALL
  containers:
  - name: app
    image: app
    securityContext:
      allowPrivilegeEscalation: false
      capabilities:
        drop:
        - ALL
  securityContext:
    runAsNonRoot: true
    seccompProfile:
      type: RuntimeDefault

apiVersion: v1
kind: Pod
metadata:
  name: app
  labels:
    example.com/logs: files
  annotations:
    clusterpodpreset.usher.dev/logs: df728715c8765feb
spec:
  containers:
  - name: app
    image: app
    volumeMounts:
    - name: logs
      mountPath: /var/log/app
  initContainers:
  - name: logs
    image: registry.example.com/log-shipper:2
    restartPolicy: Always
    resources:
      requests:
        cpu: 10m
        memory: 32Mi
    volumeMounts:
    - name: logs
      mountPath: /var/log/app
      readOnly: true
  volumes:
  - name: logs
    emptyDir: {}

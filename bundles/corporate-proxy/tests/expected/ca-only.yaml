apiVersion: v1
kind: Pod
metadata:
  name: app
  annotations:
    usher.dev/exclude-presets: corporate-proxy
    clusterpodpreset.usher.dev/corporate-ca: 9ec632156b10e50a
spec:
  containers:
  - name: app
    image: app
    env:
    - name: SSL_CERT_FILE
      value: /etc/corporate-ca/ca.crt
    volumeMounts:
    - name: corporate-ca
      mountPath: /etc/corporate-ca
      readOnly: true
  volumes:
  - name: corporate-ca
    configMap:
      name: corporate-ca

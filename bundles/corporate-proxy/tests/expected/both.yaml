apiVersion: v1
kind: Pod
metadata:
  name: app
  annotations:
    clusterpodpreset.usher.dev/corporate-ca: 9ec632156b10e50a
    clusterpodpreset.usher.dev/corporate-proxy: f4044a0f9256e03f
spec:
  containers:
  - name: app
    image: app
    env:
    - name: SSL_CERT_FILE
      value: /etc/corporate-ca/ca.crt
    - name: HTTPS_PROXY
      value: http://proxy.example.com:3128
    - name: NO_PROXY
      value: localhost,127.0.0.1,.svc,.cluster.local
    volumeMounts:
    - name: corporate-ca
      mountPath: /etc/corporate-ca
      readOnly: true
  volumes:
  - name: corporate-ca
    configMap:
      name: corporate-ca

apiVersion: v1
kind: Pod
metadata:
  name: app
  labels:
    example.com/trust: company
  annotations:
    clusterpodpreset.usher.dev/company-ca: 099744de1f45b31f
    clusterpodpreset.usher.dev/proxy: e336021595176421
    clusterpodpreset.usher.dev/time-zone: 24e1559abe4c9b6e
spec:
  initContainers:
  - name: migrate
    image: app
    env:
    - name: SSL_CERT_FILE
      value: /etc/company-ca/ca.crt
    - name: HTTPS_PROXY
      value: http://proxy.example.com:3128
    - name: NO_PROXY
      value: localhost,127.0.0.1,.svc,.cluster.local
    - name: TZ
      value: Etc/UTC
    volumeMounts:
    - name: company-ca
      mountPath: /etc/company-ca
      readOnly: true
  containers:
  - name: app
    image: app
    env:
    - name: SSL_CERT_FILE
      value: /etc/company-ca/ca.crt
    - name: HTTPS_PROXY
      value: http://proxy.example.com:3128
    - name: NO_PROXY
      value: localhost,127.0.0.1,.svc,.cluster.local
    - name: TZ
      value: Etc/UTC
    volumeMounts:
    - name: company-ca
      mountPath: /etc/company-ca
      readOnly: true
  volumes:
  - name: company-ca
    configMap:
      name: company-ca

apiVersion: usher.dev/v1alpha1
kind: ClusterPodPreset
metadata:
  name: time-zone
spec:
  env:
    - name: TZ
      value: Etc/UTC
---
apiVersion: usher.dev/v1alpha1
kind: ClusterPodPreset
metadata:
  name: proxy
spec:
  namespaceSelector:
    matchLabels: {example.com/egress: proxy}
  env:
    - name: HTTPS_PROXY
      value: http://proxy.example.com:3128
    - name: NO_PROXY
      value: localhost,127.0.0.1,.svc,.cluster.local
---
# The ConfigMap must exist in each namespace. trust-manager can copy it there.
apiVersion: usher.dev/v1alpha1
kind: ClusterPodPreset
metadata:
  name: company-ca
spec:
  selector:
    matchLabels: {example.com/trust: company}
  env:
    - name: SSL_CERT_FILE
      value: /etc/company-ca/ca.crt
  volumes:
    - name: company-ca
      configMap: {name: company-ca}
  volumeMounts:
    - name: company-ca
      mountPath: /etc/company-ca
      readOnly: true

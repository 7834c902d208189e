# Two presets, so that a pod with its own proxy settings still gets the CA.
apiVersion: usher.dev/v1alpha1
kind: ClusterPodPreset
metadata:
  name: corporate-proxy
spec:
  env:
    - {name: HTTPS_PROXY, value: "http://proxy.example.com:3128"}
    - {name: NO_PROXY, value: "localhost,127.0.0.1,.svc,.cluster.local"}
  containerSelector:
    exceptNames: [istio-proxy]
  onConflict: keep
---
# The ConfigMap must exist in each namespace. trust-manager can copy it there.
apiVersion: usher.dev/v1alpha1
kind: ClusterPodPreset
metadata:
  name: corporate-ca
spec:
  env:
    - {name: SSL_CERT_FILE, value: /etc/corporate-ca/ca.crt}
  volumes:
    - name: corporate-ca
      configMap: {name: corporate-ca}
  volumeMounts:
    - {name: corporate-ca, mountPath: /etc/corporate-ca, readOnly: true}

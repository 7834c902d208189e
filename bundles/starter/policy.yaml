apiVersion: usher.dev/v1alpha1
kind: Policy
metadata:
  name: starter
spec:
  priority:
    namespaces:
      - names: [shop]
        allowed: [serving, batch]
        default: batch
      - names: [monitoring]
        allowed: [platform, batch]
    qos:
      - classes: [serving]
        allowed: [Guaranteed, Burstable]

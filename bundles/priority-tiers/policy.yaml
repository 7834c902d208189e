apiVersion: usher.dev/v1alpha1
kind: Policy
metadata:
  name: priority-tiers
spec:
  priority:
    namespaces:
      - names: [kube-system, monitoring, ingress]
        allowed: [node-daemon, critical-infrastructure, serving, interruptible-high, interruptible-low, best-effort]
      - selector: {}
        allowed: [serving, interruptible-high, interruptible-low, best-effort]
    qos:
      # A pod that reserves nothing must not outrank one that does.
      - classes: [node-daemon, serving, interruptible-high]
        allowed: [Guaranteed, Burstable]
      - classes: [critical-infrastructure]
        allowed: [Guaranteed]
  rules:
    priority-class-in-use: deny

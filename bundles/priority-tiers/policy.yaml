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
      # Keeps BestEffort pods out of the high classes, where they would outrank pods that have requests.
      - classes: [node-daemon, serving, interruptible-high]
        allowed: [Guaranteed, Burstable]
      - classes: [critical-infrastructure]
        allowed: [Guaranteed]
  rules:
    priority-class-in-use: deny

apiVersion: usher.dev/v1alpha1
kind: Policy
metadata: {name: platform}
spec:
  priority:
    namespaces:
      - {names: [shop], allowed: [serving, batch]}
  rules: {priority-not-allowed: warn, priority-class-deprecated: warn}

apiVersion: usher.dev/v1alpha1
kind: Policy
metadata:
  name: platform
spec:
  # Without these levels the section below denies. Remove them once `usher preview-policy` shows no surprise.
  rules:
    priority-not-allowed: warn
    priority-class-deprecated: warn
  priority:
    # The PriorityClasses that each namespace may use. A namespace that is not listed may use only the global
    # default, or no class.
    namespaces:
NAMESPACES

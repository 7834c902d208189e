apiVersion: usher.dev/v1alpha1
kind: Policy
metadata:
  name: platform
spec:
  # These rules only warn for now. Before you change one to deny, see its effect with `usher preview-policy`.
  rules:
    priority-not-allowed: warn # a pod uses a class that is not listed below
    priority-class-deprecated: warn # a pod uses a class that you marked as deprecated
    unchecked: warn # usher could not check something, such as a Helm template
  priority:
    # The PriorityClasses that each namespace may use.
    # A namespace that is not listed may use only the cluster's global default class.
    namespaces:
NAMESPACES

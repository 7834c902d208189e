apiVersion: usher.dev/v1alpha1
kind: Policy
metadata:
  name: platform
spec:
  # These rules only warn for now. Before you change one to deny, see its effect with `usher preview-policy`.
  rules:
    priority-not-allowed: warn
    priority-class-deprecated: warn
    unchecked: warn # what usher could not check, such as an overlay that was not built
  priority:
    # The PriorityClasses that each namespace may use. A namespace that is not listed may use only the global
    # default, or no class.
    namespaces:
NAMESPACES

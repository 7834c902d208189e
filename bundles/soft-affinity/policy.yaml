# The usher.dev/affinity annotation needs no Policy. This one turns its warnings into denials.
apiVersion: usher.dev/v1alpha1
kind: Policy
metadata:
  name: soft-affinity
spec:
  rules:
    affinity-shorthand: deny
    affinity-rollout: deny

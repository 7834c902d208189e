apiVersion: usher.dev/v1alpha1
kind: Policy
metadata:
  name: numeric-affinity
spec:
  numericLabels:
    # With a max of up to 1000, Gt and Lt also match the pods that are already running.
    - key: tier
      max: 9
    # With a larger max, they rely on prefix labels, which usher adds when a pod is created or updated.
    - key: example.com/build
      max: 999999

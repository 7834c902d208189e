apiVersion: usher.dev/v1alpha1
kind: Policy
metadata:
  name: numeric-affinity
spec:
  numericLabels:
    # A short range becomes a list of values, which also matches the pods that run already.
    - key: tier
      max: 9
    # A long one goes by prefix labels, which pods get when they are admitted.
    - key: example.com/build
      max: 999999

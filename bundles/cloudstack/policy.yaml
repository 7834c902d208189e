apiVersion: usher.dev/v1alpha1
kind: Policy
metadata:
  name: cloudstack
spec:
  cloudstack:
    version: "4.19.1"
    groups:
      # Replace this with the ID of your own group of type "non-strict host anti-affinity".
      soft-anti: 00000000-0000-4000-8000-000000000001

apiVersion: usher.dev/v1alpha1
kind: Policy
metadata: {name: redeclared}
spec:
  numericLabels: [{key: tier, max: 1}, {key: example.com/build}]

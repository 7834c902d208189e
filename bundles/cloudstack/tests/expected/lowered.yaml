apiVersion: infrastructure.cluster.x-k8s.io/v1beta3
kind: CloudStackMachineTemplate
metadata:
  name: workers
  annotations:
    usher.dev/cloudstack-affinity: soft-anti
spec:
  template:
    spec:
      offering:
        name: large
      template:
        name: ubuntu-2404-kube
      affinityGroupIDs:
      - "00000000-0000-4000-8000-000000000001"

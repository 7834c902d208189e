apiVersion: infrastructure.cluster.x-k8s.io/v1beta3
kind: CloudStackMachineTemplate
metadata:
  name: workers
spec:
  template:
    spec:
      affinity: soft-anti
      offering: {name: large}
      template: {name: ubuntu-2404-kube}

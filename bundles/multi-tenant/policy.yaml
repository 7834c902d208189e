# A namespace label decides which classes a tenant may use, so do not let tenants edit that label.
apiVersion: usher.dev/v1alpha1
kind: Policy
metadata:
  name: multi-tenant
spec:
  priority:
    namespaces:
      - selector:
          matchLabels: {example.com/plan: gold}
        allowed: [tenant-high, tenant-normal, tenant-spot]
        default: tenant-normal
      - selector:
          matchExpressions: [{key: example.com/plan, operator: Exists}]
        allowed: [tenant-normal, tenant-spot]
        default: tenant-normal
  rules:
    owner-permission: deny
  exemptions:
    - rules: [priority-not-allowed]
      namespaces: [monitoring]
      selector:
        matchLabels: {app: node-exporter}
      reason: node agents have to run on every node

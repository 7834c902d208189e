image:
  # No image is published. Push the one in the release to your own registry.
  repository: usher
  # By default, the chart's appVersion.
  tag: ""
  # If you set a digest, the tag is ignored.
  digest: ""
  pullPolicy: ""
imagePullSecrets: []

replicas: 2
resources:
  requests: {cpu: 100m, memory: 64Mi}
  limits: {memory: 1Gi}

# enforce: patch pods, and deny requests.
# audit: patch pods, but warn instead of denying.
# report-only: change nothing, and only report what would be patched or denied.
mode: enforce
# What happens while usher is down: Fail refuses requests, and Ignore admits them.
# If empty, pods and workloads are refused, except in report-only mode. docs/webhook.md lists the other requests.
failurePolicy: ""
# More namespaces to leave out. kube-system and usher's own namespace are always left out.
excludedNamespaces: []

# Policies, presets and PriorityClasses, as YAML text: --set-file bundle=bundle.yaml
# Helm does not check it. `usher manifests -b FOLDER --bundle-only` checks a bundle and prints this file.
bundle: ""
# PodPresets in the bundle that have no namespace go into this one.
bundleNamespace: default

certificate:
  # self-managed, cert-manager, or provided (by you, in the Secret usher-tls).
  source: self-managed
  # If the source is provided: the CA certificate that signed yours, as PEM.
  ca: ""

# On a private GKE cluster, use 10250. Its control plane can reach only the ports 443 and 10250.
port: 8443
# Set this if the control plane cannot reach pod IPs, as on EKS with an overlay network.
hostNetwork: false

nodeSelector: {}
tolerations: []
affinity: {}
# By default, the pods spread over nodes where they can.
topologySpreadConstraints: []
priorityClassName: system-cluster-critical

podAnnotations: {}
podLabels: {}
# On OpenShift, set runAsUser and runAsGroup to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
# More flags for `usher serve`.
extraArgs: []

rbac:
  # More rules for the ClusterRole, such as get and list on the kinds that a Policy protects.
  extraRules: []

serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}

# Alerts, for the Prometheus Operator.
prometheusRule:
  enabled: false
  labels: {}

# A ConfigMap for Grafana's sidecar to load.
dashboard:
  enabled: false
  labels: {grafana_dashboard: "1"}

# A CronJob that checks the running workloads, and writes the findings as reports.
# Install the CustomResourceDefinitions for the reports first.
audit:
  enabled: false
  schedule: "17 * * * *"
  # openreports or wgpolicy.
  reports: openreports
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 1Gi}

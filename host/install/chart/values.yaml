image:
  # No image is published. Push the one in the release to your own registry.
  repository: usher
  # By default, the chart's appVersion.
  tag: ""
  # If set, it is used in place of the tag.
  digest: ""
  pullPolicy: ""
imagePullSecrets: []

replicas: 2
resources:
  requests: {cpu: 100m, memory: 64Mi}
  limits: {memory: 1Gi}

# enforce, audit (patch, but only report denials) or report-only (only report both).
mode: enforce
# Fail or Ignore, for every webhook. By default those that can patch or deny fail closed, and the rest open.
failurePolicy: ""
# Beside kube-system and the release's own namespace.
excludedNamespaces: []

# Policies, presets and PriorityClasses, as YAML text: --set-file bundle=bundle.yaml
# Helm does not check it. `usher manifests -b FOLDER --bundle-only` checks a bundle and prints this file.
bundle: ""
# The namespace of the bundle's presets that name none.
bundleNamespace: default

certificate:
  # self-managed, cert-manager, or provided (by you, in the Secret usher-tls).
  source: self-managed
  # With provided: the authority that signed it, as PEM.
  ca: ""

# A private GKE cluster's control plane reaches only 443 and 10250.
port: 8443
# For a control plane that cannot reach the pod network, as on EKS with an overlay.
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

# A CronJob that keeps reports on what the cluster's workloads break. Install the reports' definitions first.
audit:
  enabled: false
  schedule: "17 * * * *"
  # openreports or wgpolicy.
  reports: openreports
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 1Gi}

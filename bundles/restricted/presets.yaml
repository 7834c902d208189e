# The fields that the restricted Pod Security Standard makes a pod state. Enforce the standard with the
# namespace label pod-security.kubernetes.io/enforce, which this preset selects.
apiVersion: usher.dev/v1alpha1
kind: ClusterPodPreset
metadata:
  name: restricted
spec:
  namespaceSelector:
    matchLabels: {pod-security.kubernetes.io/enforce: restricted}
  pod:
    spec:
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
  container:
    securityContext:
      allowPrivilegeEscalation: false
      capabilities: {drop: [ALL]}
  onConflict: keep

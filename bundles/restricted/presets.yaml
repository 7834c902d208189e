# Adds the fields that the restricted Pod Security Standard requires. This preset applies in the namespaces
# that enforce the standard with the label pod-security.kubernetes.io/enforce.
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

apiVersion: usher.dev/v1alpha1
kind: ClusterPodPreset
metadata:
  name: default-resources
spec:
  container:
    resources:
      requests: {cpu: 100m, memory: 128Mi}
  # A container keeps the requests that it sets itself.
  onConflict: keep

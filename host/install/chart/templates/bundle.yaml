{{- with .Values.bundle }}
{{- if gt (len .) 1000000 }}
{{- fail "the bundle is too large for a ConfigMap; install without it, and apply its objects to the cluster" }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: usher-bundle
  {{- include "usher.metadata" $ | nindent 2 }}
data:
  bundle.yaml: {{ trimPrefix "\ufeff" . | toJson }}
{{- end }}

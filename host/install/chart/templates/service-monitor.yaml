{{- if .Values.serviceMonitor.enabled }}
{{- $source := .Values.certificate.source }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: usher
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge (include "usher.labels" . | fromYaml) (.Values.serviceMonitor.labels | default dict) | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "usher.selectorLabels" . | nindent 6 }}
  endpoints:
    - port: https
      scheme: https
      path: /metrics
      interval: {{ .Values.serviceMonitor.interval }}
      tlsConfig:
        serverName: usher.{{ .Release.Namespace }}.svc
        ca:
          {{- if eq $source "provided" }}
          configMap: {name: usher-ca, key: ca.crt}
          {{- else }}
          secret: {name: {{ eq $source "self-managed" | ternary "usher-certificate" "usher-tls" }}, key: ca.crt}
          {{- end }}
{{- end }}

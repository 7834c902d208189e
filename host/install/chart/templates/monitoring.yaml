{{- if .Values.prometheusRule.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: usher
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge (include "usher.labels" . | fromYaml) (.Values.prometheusRule.labels | default dict) | toYaml | nindent 4 }}
spec: {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if .Values.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: usher-dashboard
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge (include "usher.labels" . | fromYaml) (.Values.dashboard.labels | default dict) | toYaml | nindent 4 }}
data:
  usher.json: {{ .Files.Get "files/dashboard.json" | toJson }}
{{- end }}

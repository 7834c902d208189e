{{/* The names are fixed, as in `usher manifests`: a cluster has one usher. */}}
{{- define "usher.selectorLabels" -}}
app.kubernetes.io/name: usher
{{- end }}

{{- define "usher.labels" -}}
{{ include "usher.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}

{{/* All of a namespaced object's metadata but its name. */}}
{{- define "usher.metadata" -}}
namespace: {{ .Release.Namespace | quote }}
labels: {{- include "usher.labels" . | nindent 2 }}
{{- end }}

{{- define "usher.image" -}}
{{- with .Values.image }}
{{- if .digest }}{{ .repository }}@{{ .digest }}{{ else }}{{ .repository }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}
{{- end }}
{{- end }}

{{/* As a JSON list. cert-manager has to be able to start while usher waits for its certificate. */}}
{{- define "usher.excludedNamespaces" -}}
{{- $namespaces := list "kube-system" .Release.Namespace }}
{{- if eq .Values.certificate.source "cert-manager" }}{{ $namespaces = append $namespaces "cert-manager" }}{{ end }}
{{- concat $namespaces (.Values.excludedNamespaces | default list) | uniq | toJson }}
{{- end }}

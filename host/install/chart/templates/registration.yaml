{{- range list "MutatingWebhookConfiguration" "ValidatingWebhookConfiguration" }}
---
# The server fills in the webhooks.
apiVersion: admissionregistration.k8s.io/v1
kind: {{ . }}
metadata:
  name: usher
  labels: {{- include "usher.labels" $ | nindent 4 }}
  annotations:
    usher.dev/managed: "true"
    admissions.enforcer/disabled: "true"
{{- /*
Helm 3 deletes the webhooks last, and Helm 4 only a moment before the Service. To make room for a hook of the same
name, both delete them first and wait. `helm template` looks nothing up, and so prints each object once.
*/}}
{{- if lookup "v1" "Namespace" "" "kube-system" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: {{ . }}
metadata:
  name: usher
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    # Validation may refuse a pod that was not mutated, so it goes first.
    helm.sh/hook-weight: {{ eq . "ValidatingWebhookConfiguration" | ternary "0" "1" | quote }}
{{- end }}
{{- end }}

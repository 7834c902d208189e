{{- /* They are templates, since Helm never upgrades what is in crds/. Deleting one would delete its objects. */}}
{{- range regexSplit "(?m)^---\\s*$" (.Files.Get "files/definitions.yaml") -1 }}
{{- with fromYaml . }}
{{- $labels := include "usher.labels" $ | fromYaml }}
{{- $metadata := dict "labels" $labels "annotations" (dict "helm.sh/resource-policy" "keep") }}
---
{{ merge . (dict "metadata" $metadata) | toYaml }}
{{- end }}
{{- end }}

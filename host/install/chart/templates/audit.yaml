{{- if .Values.audit.enabled }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: usher-audit
  {{- include "usher.metadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: usher-audit
  labels: {{- include "usher.labels" . | nindent 4 }}
rules:
  {{- concat (.Files.Get "files/reader-rules.yaml" | fromYamlArray) (.Values.rbac.extraRules | default list) | toYaml | nindent 2 }}
  {{- if eq .Values.audit.reports "openreports" }}
  - {apiGroups: [openreports.io], resources: [reports, clusterreports], verbs: [list, create, update, delete]}
  {{- else }}
  - {apiGroups: [wgpolicyk8s.io], resources: [policyreports, clusterpolicyreports], verbs: [list, create, update, delete]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: usher-audit
  labels: {{- include "usher.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: usher-audit}
subjects:
  - {kind: ServiceAccount, name: usher-audit, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: usher-audit
  {{- include "usher.metadata" . | nindent 2 }}
spec:
  schedule: {{ .Values.audit.schedule | quote }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 1
      template:
        metadata:
          # Under the server's name, the Service would send it reviews.
          labels: {app.kubernetes.io/name: usher-audit}
        spec:
          serviceAccountName: usher-audit
          restartPolicy: Never
          {{- with .Values.podSecurityContext }}
          securityContext: {{- toYaml . | nindent 12 }}
          {{- end }}
          {{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" }}
          {{- with get $.Values $field }}
          {{ $field }}: {{ toJson . }}
          {{- end }}
          {{- end }}
          containers:
            - name: audit
              image: {{ include "usher.image" . | quote }}
              {{- with .Values.image.pullPolicy }}
              imagePullPolicy: {{ . }}
              {{- end }}
              args:
                - audit
                - --live
                - --reports={{ .Values.audit.reports }}
                {{- range include "usher.excludedNamespaces" . | fromJsonArray }}
                - --excluded-namespace={{ . }}
                {{- end }}
                {{- if .Values.bundle }}
                - --bundle=/etc/usher/bundle
                - --namespace={{ .Values.bundleNamespace }}
                {{- end }}
              resources: {{ toJson .Values.audit.resources }}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              {{- if .Values.bundle }}
              volumeMounts:
                - {name: bundle, mountPath: /etc/usher/bundle, readOnly: true}
          volumes:
            - {name: bundle, configMap: {name: usher-bundle}}
              {{- end }}
{{- end }}

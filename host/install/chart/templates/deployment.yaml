{{- $source := .Values.certificate.source }}
{{- $volumes := list }}
{{- if ne $source "self-managed" }}
{{- $volumes = append $volumes (dict "name" "tls" "secret" (dict "secretName" "usher-tls")) }}
{{- end }}
{{- if eq $source "provided" }}
{{- $volumes = append $volumes (dict "name" "ca" "configMap" (dict "name" "usher-ca")) }}
{{- end }}
{{- if .Values.bundle }}
{{- $volumes = append $volumes (dict "name" "bundle" "configMap" (dict "name" "usher-bundle")) }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: usher
  {{- include "usher.metadata" . | nindent 2 }}
spec:
  replicas: {{ int .Values.replicas }}
  selector:
    matchLabels: {{- include "usher.selectorLabels" . | nindent 6 }}
  strategy:
    rollingUpdate:
      maxSurge: 1
      {{- /* On the host's network a new pod needs a node of its own, and there may be none until an old one goes. */}}
      maxUnavailable: {{ and .Values.hostNetwork (gt (int .Values.replicas) 1) | ternary 1 0 }}
  template:
    metadata:
      labels: {{- merge (include "usher.labels" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: usher
      {{- with .Values.podSecurityContext }}
      securityContext: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- range $field := list "priorityClassName" "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" }}
      {{- with get $.Values $field }}
      {{ $field }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      {{- if not .Values.topologySpreadConstraints }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "usher.selectorLabels" . | nindent 14 }}
      {{- end }}
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      containers:
        - name: usher
          image: {{ include "usher.image" . | quote }}
          {{- with .Values.image.pullPolicy }}
          imagePullPolicy: {{ . }}
          {{- end }}
          args:
            - serve
            - --live
            - --shutdown-delay=5
            - --listen=0.0.0.0:{{ int .Values.port }}
            {{- if ne $source "self-managed" }}
            - --tls-cert=/etc/usher/tls/tls.crt
            - --tls-key=/etc/usher/tls/tls.key
            {{- end }}
            - --register={{ .Release.Namespace }}
            {{- if ne $source "self-managed" }}
            - --register-ca=/etc/usher/{{ eq $source "provided" | ternary "ca" "tls" }}/ca.crt
            {{- end }}
            {{- with .Values.failurePolicy }}
            - --failure-policy={{ . }}
            {{- end }}
            {{- range include "usher.excludedNamespaces" . | fromJsonArray }}
            - --excluded-namespace={{ . }}
            {{- end }}
            {{- if ne .Values.mode "enforce" }}
            - --{{ .Values.mode }}
            {{- end }}
            {{- if .Values.bundle }}
            - --bundle=/etc/usher/bundle
            - --namespace={{ .Values.bundleNamespace }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - {name: https, containerPort: {{ int .Values.port }}}
          startupProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            periodSeconds: 1
            timeoutSeconds: 3
            failureThreshold: 300
          readinessProbe:
            httpGet: {path: /readyz, port: https, scheme: HTTPS}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            periodSeconds: 5
            timeoutSeconds: 3
          {{- with .Values.resources }}
          resources: {{- toYaml . | nindent 12 }}
          {{- end }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          {{- with $volumes }}
          volumeMounts:
            {{- range . }}
            - {name: {{ .name }}, mountPath: /etc/usher/{{ .name }}, readOnly: true}
            {{- end }}
          {{- end }}
      {{- with $volumes }}
      volumes: {{- toYaml . | nindent 8 }}
      {{- end }}

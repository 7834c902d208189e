{{- $source := .Values.certificate.source }}
{{- if and .Values.certificate.ca (ne $source "provided") }}
{{- fail "certificate.ca needs certificate.source=provided" }}
{{- end }}
{{- if eq $source "self-managed" }}
# The server fills it.
apiVersion: v1
kind: Secret
metadata:
  name: usher-certificate
  {{- include "usher.metadata" . | nindent 2 }}
{{- else if eq $source "provided" }}
{{- $ca := .Values.certificate.ca | default "" | trimPrefix "\ufeff" }}
{{- if or (not (contains "-----BEGIN CERTIFICATE-----" $ca)) (contains "PRIVATE KEY" $ca) }}
{{- fail "certificate.ca must hold PEM certificates, and no key" }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: usher-ca
  {{- include "usher.metadata" . | nindent 2 }}
data:
  ca.crt: {{ toJson $ca }}
{{- else }}
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: usher-root
  {{- include "usher.metadata" . | nindent 2 }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: usher-ca
  {{- include "usher.metadata" . | nindent 2 }}
spec:
  isCA: true
  commonName: usher-ca
  duration: 87600h
  secretName: usher-ca
  issuerRef: {name: usher-root}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: usher
  {{- include "usher.metadata" . | nindent 2 }}
spec:
  ca: {secretName: usher-ca}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: usher
  {{- include "usher.metadata" . | nindent 2 }}
spec:
  dnsNames: [usher.{{ .Release.Namespace }}.svc]
  secretName: usher-tls
  issuerRef: {name: usher}
{{- end }}

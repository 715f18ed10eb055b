{{- $name := include "usage.fullname" . }}
{{- $caBundle := .Values.tls.caBundle }}
{{- if not .Values.tls.existingSecret }}
{{- $host := printf "%s.%s.svc" $name .Release.Namespace }}
{{- $certificate := genSelfSignedCert $host nil (list $host) 3650 }}
{{- $caBundle = $certificate.Cert }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}-tls
  labels:
    {{- include "usage.labels" . | nindent 4 }}
type: kubernetes.io/tls
data:
  tls.crt: {{ $certificate.Cert | b64enc }}
  tls.key: {{ $certificate.Key | b64enc }}
---
{{- end }}
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v1beta1.usage.example.com
  labels:
    {{- include "usage.labels" . | nindent 4 }}
spec:
  group: usage.example.com
  version: v1beta1
  groupPriorityMinimum: 100
  versionPriority: 100
  caBundle: {{ $caBundle | b64enc | quote }}
  service:
    name: {{ $name }}
    namespace: {{ .Release.Namespace }}

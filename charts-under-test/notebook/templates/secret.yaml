{{- if not .Values.auth.existingSecret }}
{{- $name := include "conventions.fullname" . }}
{{- $installed := lookup "v1" "Secret" .Release.Namespace $name }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  labels:
    {{- include "conventions.labels" . | nindent 4 }}
data:
  admin-password: {{ dig "data" "admin-password" (randAlphaNum 24 | b64enc) $installed | quote }}
{{- end }}

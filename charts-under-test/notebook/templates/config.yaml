apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "conventions.fullname" . }}
  labels:
    {{- include "conventions.labels" . | nindent 4 }}
data:
  LOG_FORMAT: {{ .Values.config.logFormat | quote }}
  MAX_UPLOAD_BYTES: {{ .Values.config.maxUploadBytes | int64 | quote }}
  {{- if .Values.cache.enabled }}
  CACHE_ADDRESS: {{ .Release.Name }}-cache.{{ .Release.Namespace }}.svc:{{ .Values.cache.port }}
  {{- end }}

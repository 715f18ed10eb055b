apiVersion: v1
kind: ConfigMap
metadata:
  name: cactus-{{ .Release.Name }}
data:
  {{- with .Values.cache }}
  size: {{ .size | quote }}
  {{- end }}

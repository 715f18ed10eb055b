{{- if .Values.crash }}
{{ .Values.absent.key }}
{{- end }}

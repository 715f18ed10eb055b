{{- define "args" -}}
- --serve
- --zone=$(ZONE)
{{- end }}

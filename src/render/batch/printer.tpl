{{- define "chartgate.scopes" }}{{ range $name, $context := .Subcharts }}/{{ include "chartgate.scopes" $context }}{{ end }}{{ end -}}
# chartgate-values:{{ toJson .Values | b64enc }}
# chartgate-subcharts:{{ include "chartgate.scopes" . | len }}

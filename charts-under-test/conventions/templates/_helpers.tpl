{{- define "conventions.name" -}}
{{- default .Chart.Name .Values.nameOverride | trunc 63 | trimSuffix "-" }}
{{- end }}

{{/* Short enough to leave room for the suffixes of the other objects. */}}
{{- define "conventions.fullname" -}}
{{- default (printf "%s-%s" .Release.Name (include "conventions.name" .)) .Values.fullnameOverride | trunc 45 | trimSuffix "-" }}
{{- end }}

{{- define "conventions.selectorLabels" -}}
app.kubernetes.io/name: {{ include "conventions.name" . }}
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}

{{- define "conventions.labels" -}}
{{ include "conventions.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end }}

{{- define "conventions.serviceAccountName" -}}
{{- if .Values.serviceAccount.create }}
{{- default (include "conventions.fullname" .) .Values.serviceAccount.name }}
{{- else }}
{{- default "default" .Values.serviceAccount.name }}
{{- end }}
{{- end }}

{{- define "conventions.image" -}}
{{ .Values.image.repository }}:{{ default .Chart.AppVersion .Values.image.tag }}
{{- end }}

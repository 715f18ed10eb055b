{{- define "usage.name" -}}
{{- default .Chart.Name .Values.nameOverride | trunc 63 | trimSuffix "-" }}
{{- end }}

{{/* Short enough to leave room for the suffixes of the other objects. */}}
{{- define "usage.fullname" -}}
{{- default (printf "%s-%s" .Release.Name (include "usage.name" .)) .Values.fullnameOverride | trunc 45 | trimSuffix "-" }}
{{- end }}

{{- define "usage.selectorLabels" -}}
app.kubernetes.io/name: {{ include "usage.name" . }}
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}

{{- define "usage.labels" -}}
{{ include "usage.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end }}

{{- define "usage.serviceAccountName" -}}
{{- if .Values.serviceAccount.create }}
{{- default (include "usage.fullname" .) .Values.serviceAccount.name }}
{{- else }}
{{- default "default" .Values.serviceAccount.name }}
{{- end }}
{{- end }}

{{- define "usage.image" -}}
{{ .Values.image.repository }}:{{ default .Chart.AppVersion .Values.image.tag }}
{{- end }}

{{- define "usage.subject" -}}
- kind: ServiceAccount
  name: {{ include "usage.serviceAccountName" . }}
  namespace: {{ .Release.Namespace }}
{{- end }}

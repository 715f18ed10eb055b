{{- define "widget.name" -}}
{{- default .Chart.Name .Values.nameOverride | trunc 63 | trimSuffix "-" }}
{{- end }}

{{/* Short enough to leave room for the suffixes of the other objects. */}}
{{- define "widget.fullname" -}}
{{- default (printf "%s-%s" .Release.Name (include "widget.name" .)) .Values.fullnameOverride | trunc 45 | trimSuffix "-" }}
{{- end }}

{{- define "widget.selectorLabels" -}}
app.kubernetes.io/name: {{ include "widget.name" . }}
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}

{{- define "widget.labels" -}}
{{ include "widget.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end }}

{{- define "widget.serviceAccountName" -}}
{{- if .Values.serviceAccount.create }}
{{- default (include "widget.fullname" .) .Values.serviceAccount.name }}
{{- else }}
{{- default "default" .Values.serviceAccount.name }}
{{- end }}
{{- end }}

{{- define "widget.image" -}}
{{ .Values.image.repository }}:{{ default .Chart.AppVersion .Values.image.tag }}
{{- end }}

{{- define "widget.electionNamespace" -}}
{{- default .Release.Namespace .Values.leaderElection.namespace }}
{{- end }}

{{- define "widget.subject" -}}
- kind: ServiceAccount
  name: {{ include "widget.serviceAccountName" . }}
  namespace: {{ .Release.Namespace }}
{{- end }}

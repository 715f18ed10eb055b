{{- define "widget.migrationMetadata" -}}
name: {{ include "widget.fullname" .root }}-migration
annotations:
  helm.sh/hook: pre-install,pre-upgrade
  helm.sh/hook-weight: {{ .weight | quote }}
  helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end }}

{{- if .Values.migration.enabled }}
{{- $name := printf "%s-migration" (include "widget.fullname" .) }}
{{- $before := include "widget.migrationMetadata" (dict "root" . "weight" -1) }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- $before | nindent 2 }}
{{- if .Values.rbac.create }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- $before | nindent 2 }}
rules:
  - apiGroups: [example.com]
    resources: [widgets]
    verbs: [list, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  {{- $before | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    name: {{ $name }}
    namespace: {{ .Release.Namespace }}
{{- end }}
---
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "widget.migrationMetadata" (dict "root" . "weight" 0) | nindent 2 }}
spec:
  backoffLimit: 2
  template:
    spec:
      serviceAccountName: {{ $name }}
      restartPolicy: Never
      containers:
        - name: migrate
          image: {{ include "widget.image" . | quote }}
          args: [migrate, --to=v1]
{{- end }}

{{- if .Values.rbac.create }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "widget.fullname" . }}
  labels:
    {{- include "widget.labels" . | nindent 4 }}
rules:
  - apiGroups: [example.com]
    resources: [widgets]
    verbs: [get, list, watch, update]
  - apiGroups: [example.com]
    resources: [widgets/status]
    verbs: [patch]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "widget.fullname" . }}
  labels:
    {{- include "widget.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "widget.fullname" . }}
subjects:
  {{- include "widget.subject" . | nindent 2 }}
{{- end }}

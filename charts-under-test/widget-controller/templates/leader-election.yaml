{{- if and .Values.rbac.create .Values.leaderElection.enabled }}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "widget.fullname" . }}-election
  namespace: {{ include "widget.electionNamespace" . }}
  labels:
    {{- include "widget.labels" . | nindent 4 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [widget-controller]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "widget.fullname" . }}-election
  namespace: {{ include "widget.electionNamespace" . }}
  labels:
    {{- include "widget.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "widget.fullname" . }}-election
subjects:
  {{- include "widget.subject" . | nindent 2 }}
{{- end }}

{{- if gt (int .Values.replicaCount) 1 }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "widget.fullname" . }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "widget.selectorLabels" . | nindent 6 }}
{{- end }}

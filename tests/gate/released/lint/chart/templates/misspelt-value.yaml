apiVersion: v1
kind: ConfigMap
metadata:
  name: ivy-{{ .Release.Name }}
data:
  retries: "{{ .Values.maxRetries }}"
  format: "{{ .Values.server.logformat }}"
  namespace: "{{ .Release.NameSpace }}"

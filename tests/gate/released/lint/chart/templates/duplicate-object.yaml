apiVersion: v1
kind: ConfigMap
metadata:
  name: queue
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: queue
  namespace: {{ .Release.Namespace }}

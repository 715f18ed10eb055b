apiVersion: v1
kind: Service
metadata:
  name: {{ include "usage.fullname" . }}
  labels:
    {{- include "usage.labels" . | nindent 4 }}
spec:
  selector:
    {{- include "usage.selectorLabels" . | nindent 4 }}
  ports:
    - name: https
      port: 443
      targetPort: https

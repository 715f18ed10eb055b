apiVersion: v1
kind: Service
metadata:
  name: {{ include "conventions.fullname" . }}
  labels:
    {{- include "conventions.labels" . | nindent 4 }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "conventions.selectorLabels" . | nindent 4 }}
  ports:
    - name: http
      port: {{ .Values.service.port }}
      targetPort: http
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "conventions.fullname" . }}-peers
  labels:
    {{- include "conventions.labels" . | nindent 4 }}
spec:
  clusterIP: None
  selector:
    {{- include "conventions.selectorLabels" . | nindent 4 }}
  ports:
    - name: http
      port: 8080

{{- if .Values.serviceAccount.create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Values.serviceAccount.name | default .Release.Name }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: garlic-{{ .Release.Name }}
spec:
  selector:
    matchLabels:
      app: garlic-{{ .Release.Name }}
  template:
    metadata:
      labels:
        app: garlic-{{ .Release.Name }}
    spec:
      serviceAccountName: garlic-{{ .Release.Name }}-controller
      containers:
        - name: app
          image: example.com/app:1.0

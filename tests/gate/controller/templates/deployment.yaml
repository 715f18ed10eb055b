apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-app
  namespace: {{ .Release.Namespace }}
spec:
  selector:
    matchLabels: {app: app}
  template:
    metadata:
      labels: {app: app}
    spec:
      serviceAccountName: {{ .Release.Name }}-app
      containers:
        - name: main
          image: example.com/app:{{ .Values.image.tag }}
          args:
            - --log-level={{ .Values.level }}
            - --helper-image=example.com/helper:{{ .Values.image.tag }}
            {{- if .Values.metrics }}
            - --metrics-address=:8080
            {{- end }}
          env:
            - name: WATCH_NAMESPACE
              value: {{ .Release.Namespace }}
            - name: USER_AGENT
              value: app/{{ .Chart.AppVersion }}

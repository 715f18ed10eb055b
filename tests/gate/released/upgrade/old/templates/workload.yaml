apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels:
    helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
    app.kubernetes.io/instance: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web, tier: front}
      annotations:
        checksum/secret: {{ .Values.password | sha256sum }}
    spec:
      serviceAccountName: web
      terminationGracePeriodSeconds: 30
      containers:
        - name: server
          image: registry.example/web:{{ .Chart.AppVersion }}
          args: ["--listen=:8080", "--level=$(LOG_LEVEL)", "--cache"]
          env:
            - {name: LOG_LEVEL, value: {{ quote .Values.logLevel }}}
            - {name: REGION, value: north}
            - {name: WORKERS, value: {{ quote .Values.workers }}}
          envFrom:
            - secretRef: {name: login}

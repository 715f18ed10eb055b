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
    matchLabels: {app: web, tier: front}
  template:
    metadata:
      labels: {app: web, tier: front}
      annotations:
        checksum/secret: {{ .Values.password | sha256sum }}
    spec:
      serviceAccountName: web
      imagePullSecrets: [{name: registry}]
      terminationGracePeriodSeconds: 30
      containers:
        - name: server
          image: registry.example/server:{{ .Chart.AppVersion }}
          args: ["--listen=:8080", "--level=$(LOG_LEVEL)"]
          env:
            - {name: LOG_LEVEL, value: {{ quote .Values.logLevel }}}
            - {name: AREA, value: north}
            - {name: WORKERS, value: {{ quote .Values.workers }}}
          envFrom:
            - secretRef: {name: other}

{{- $name := printf "%s-%s" .Release.Name .Chart.Name }}
{{- $labels := dict "app.kubernetes.io/name" .Chart.Name "app.kubernetes.io/instance" .Release.Name }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
spec:
  selector:
    matchLabels:
      {{- toYaml $labels | nindent 6 }}
  template:
    metadata:
      labels:
        {{- toYaml $labels | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      containers:
        - name: store
          image: {{ .Values.image }}:{{ .Chart.AppVersion }}
          args:
            - --port
            - {{ .Values.port | quote }}
            - --maxmemory
            - {{ .Values.maxMemory | quote }}
          ports:
            - name: store
              containerPort: {{ .Values.port }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
spec:
  selector:
    {{- toYaml $labels | nindent 4 }}
  ports:
    - name: store
      port: {{ .Values.port }}
      targetPort: store

apiVersion: v1
kind: Pod
metadata:
  name: pine
  labels: {app: pine}
spec:
  containers:
    - name: app
      image: app:1
      args:
        - --owner={{ toString .Values.owner }}
        - --url={{ printf "http://%s" .Values.owner }}
        - --tags={{ .Values.tags }}
      env:
        - name: MAX_BYTES
          value: {{ .Values.maxBytes | quote }}
        - name: GREETING
          value: {{ .Values.greeting | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: files
data:
  app.conf: |
    port = 80
    region = {{ toString .Values.region }}

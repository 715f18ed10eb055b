apiVersion: v1
kind: Secret
metadata: {name: login}
stringData:
  root: {{ quote .Values.password }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: files}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: {{ .Values.gigabytes }}Gi}}
---
apiVersion: v1
kind: Service
metadata: {name: front}
spec:
  selector: {app: web}
  ports: [{port: 8080}]
---
apiVersion: v1
kind: Secret
metadata: {name: other}
stringData: {region: north}
{{- if eq .Values.logLevel "loud" }}
{{ fail "loud is no level" }}
{{- end }}

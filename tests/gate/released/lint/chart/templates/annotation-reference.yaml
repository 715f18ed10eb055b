apiVersion: apps/v1
kind: Deployment
metadata:
  name: birch
spec:
  selector:
    matchLabels: {app: birch}
  template:
    metadata:
      labels: {app: birch}
    spec:
      containers:
        - name: app
          image: app:1
---
apiVersion: v1
kind: Service
metadata:
  name: birch
spec:
  selector: {app: birch}
  ports: [{name: http, port: 80}]
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: serving
spec:
  secretName: serving-tls
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: birch
  annotations:
    cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/serving-tls
webhooks:
  - name: web.example.com
    sideEffects: None
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: birch, namespace: "{{ .Release.Namespace }}", port: 80}

apiVersion: apps/v1
kind: Deployment
metadata:
  name: zinnia
spec:
  selector:
    matchLabels: {app: zinnia}
  template:
    metadata:
      labels: {app: zinnia}
    spec:
      containers:
        - name: app
          image: app:1
---
apiVersion: v1
kind: Service
metadata:
  name: zinnia
spec:
  selector: {app: zinnia}
  ports: [{name: http, port: 80}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: zinnia
spec:
  rules:
    - http:
        paths:
          - pathType: Prefix
            path: /0
            backend:
              service: {name: zinnia-server, port: {number: 80}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: zinnia
webhooks:
  - name: web.example.com
    sideEffects: None
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: zinnia, namespace: "{{ .Release.Namespace }}"}

{{- if .Values.webhook.enabled }}
{{- $name := printf "%s-webhook" (include "widget.fullname" .) }}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels:
    {{- include "widget.labels" . | nindent 4 }}
spec:
  selector:
    {{- include "widget.selectorLabels" . | nindent 4 }}
  ports:
    - name: https
      port: 443
      targetPort: webhook
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ $name }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ $name }}
spec:
  secretName: {{ $name }}-tls
  dnsNames:
    - {{ $name }}.{{ .Release.Namespace }}.svc
  issuerRef:
    name: {{ $name }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ $name }}
  annotations:
    cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/{{ $name }}
webhooks:
  - name: widgets.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: {{ .Values.webhook.failurePolicy }}
    clientConfig:
      service:
        name: {{ $name }}
        namespace: {{ .Release.Namespace }}
        path: /validate
    rules:
      - apiGroups: [example.com]
        apiVersions: [v1]
        resources: [widgets]
        operations: [CREATE, UPDATE]
{{- end }}

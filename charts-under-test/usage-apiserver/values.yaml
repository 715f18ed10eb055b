nameOverride: ""
fullnameOverride: ""

image:
  repository: registry.example.com/usage-apiserver
  # Defaults to the chart's appVersion.
  tag: ""

replicaCount: 1
hostNetwork: false
securePort: 10250
resolution: 15s
extraArgs: []

serviceAccount:
  create: true
  name: ""
  annotations: {}

rbac:
  create: true

tls:
  # A Secret of type kubernetes.io/tls. Without one, the chart generates a certificate.
  existingSecret: ""
  # The PEM of the CA that signed it.
  caBundle: ""

networkPolicy:
  enabled: false

priorityClassName: system-cluster-critical

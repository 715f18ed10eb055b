nameOverride: ""
fullnameOverride: ""

image:
  repository: registry.example.com/notebook
  # Defaults to the chart's appVersion.
  tag: ""

replicaCount: 1

serviceAccount:
  create: true
  name: ""
  annotations: {}

config:
  logFormat: text
  maxUploadBytes: 10485760

auth:
  # A Secret with the key admin-password. Without one, the chart generates a password.
  existingSecret: ""

persistence:
  enabled: true
  size: 1Gi
  storageClass: ""

service:
  type: ClusterIP
  port: 80

ingress:
  enabled: false
  className: ""
  host: notebook.example.com
  tlsSecret: ""

autoscaling:
  enabled: false
  maxReplicas: 4

podAnnotations: {}

cache:
  enabled: true
  port: 6379

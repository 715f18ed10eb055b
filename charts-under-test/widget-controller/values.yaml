nameOverride: ""
fullnameOverride: ""

image:
  repository: registry.example.com/widget-controller
  # Defaults to the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent

replicaCount: 1
logLevel: info

serviceAccount:
  create: true
  name: ""
  annotations: {}

rbac:
  create: true

leaderElection:
  enabled: true
  # Defaults to the release's namespace.
  namespace: ""

webhook:
  # Needs cert-manager.
  enabled: true
  failurePolicy: Fail

metrics:
  port: 8080
  serviceMonitor:
    enabled: false
    interval: 30s

# Rewrites the stored widgets in the newest version before an upgrade.
migration:
  enabled: true

extraEnv: []
nodeSelector: {}
tolerations: []
resources:
  requests:
    cpu: 50m
    memory: 64Mi

region: ""
workers: 1
clusterWide: false
migrate: true
fullnameOverride: ""
tracing:
  enabled: false
extraEnv: []

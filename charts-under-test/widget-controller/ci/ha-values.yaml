replicaCount: 2
metrics:
  serviceMonitor:
    enabled: true

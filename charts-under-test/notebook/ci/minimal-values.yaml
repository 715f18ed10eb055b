persistence:
  enabled: false
cache:
  enabled: false

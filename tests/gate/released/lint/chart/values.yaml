extraArgs: {}
automountServiceAccountToken: true
fallback: null
limits:
  requests: 10
existingSecret: ""
serviceAccount:
  create: true
  name: ""
server:
  maxRetries: 3
  logFormat: json
owner: null
tags: {team: web}
maxBytes: 1048576
greeting: "hello {{ .Release.Name }}"
annotations: {}
cache:
  size: 10
  ttl: 60
extraEnv:
  - {name: WORKERS, value: 4}
crash: false
debug: false

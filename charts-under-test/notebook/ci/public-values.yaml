ingress:
  enabled: true
  className: nginx
  tlsSecret: notebook-example-tls
autoscaling:
  enabled: true
auth:
  existingSecret: notebook-admin

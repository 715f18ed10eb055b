apiVersion: v1
kind: ConfigMap
metadata:
  name: rowan
data:
  app.yaml: |
    limits: {{ toYaml .Values.limits }}
  peers.yml: |
    peers: [a]
    peers: [b]
  flags.json: '{"fast": true,}'
  later.yaml: "a: ${A}: b"

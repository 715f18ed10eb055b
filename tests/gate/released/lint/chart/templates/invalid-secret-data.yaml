apiVersion: v1
kind: Secret
metadata:
  name: ulex
data:
  password: {{ "not-encoded!" | quote }}

apiVersion: v1
kind: Pod
metadata:
  name: indirect
spec:
  containers:
    - name: main
      image: app:1
      args:
        {{- include "args" . | nindent 8 }}
      env:
        {{- toYaml .Values.extraEnv | nindent 8 }}
---
{{ dict "apiVersion" "v1" "kind" "ConfigMap" "metadata" (dict "name" "computed") "data" (dict "port" 80) | toYaml }}

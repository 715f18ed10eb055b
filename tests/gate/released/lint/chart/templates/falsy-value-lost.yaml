apiVersion: v1
kind: Pod
metadata:
  name: larch
  labels: {app: larch}
spec:
  automountServiceAccountToken: {{ .Values.automountServiceAccountToken | default .Values.fallback }}
  containers:
    - name: app
      image: app:1
      args:
        {{- range $key, $value := .Values.extraArgs }}
        - --{{ $key }}{{ if $value }}={{ $value }}{{ end }}
        {{- end }}

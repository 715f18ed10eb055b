apiVersion: v1
kind: Pod
metadata:
  name: {{ include "conventions.fullname" . }}-test
  annotations:
    helm.sh/hook: test
spec:
  restartPolicy: Never
  containers:
    - name: check
      image: {{ include "conventions.image" . | quote }}
      args: [ping, "http://{{ include "conventions.fullname" . }}:{{ .Values.service.port }}/healthz"]

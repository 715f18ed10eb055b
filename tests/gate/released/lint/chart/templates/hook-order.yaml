apiVersion: v1
kind: ServiceAccount
metadata:
  name: poppy-{{ .Release.Name }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: poppy-{{ .Release.Name }}-migrate
  annotations:
    helm.sh/hook: pre-install
    helm.sh/hook-weight: "0"
spec:
  template:
    spec:
      restartPolicy: Never
      serviceAccountName: poppy-{{ .Release.Name }}
      containers:
        - name: app
          image: example.com/app:1.0

apiVersion: v1
kind: ServiceAccount
metadata:
  name: cedar-{{ .Release.Name }}
---
apiVersion: v1
kind: Pod
metadata:
  name: cedar-{{ .Release.Name }}-probe
spec:
  serviceAccountName: cedar-{{ .Release.Name }}
  containers:
    - name: app
      image: example.com/app:1.0

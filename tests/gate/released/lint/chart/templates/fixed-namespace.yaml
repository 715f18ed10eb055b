apiVersion: v1
kind: ConfigMap
metadata:
  name: maple-{{ .Release.Name }}
  namespace: kube-system
data:
  mode: fast
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: maple-{{ .Release.Name }}
spec:
  selector:
    matchLabels:
      app: maple-{{ .Release.Name }}
  template:
    metadata:
      labels:
        app: maple-{{ .Release.Name }}
    spec:
      containers:
        - name: app
          image: example.com/app:1.0
          env:
            - name: POD_NAMESPACE
              value: kube-system

apiVersion: v1
kind: ServiceAccount
metadata:
  name: radish-{{ .Release.Name }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: radish-{{ .Release.Name }}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: radish-{{ .Release.Name }}
spec:
  selector:
    matchLabels:
      app: radish-{{ .Release.Name }}
  template:
    metadata:
      labels:
        app: radish-{{ .Release.Name }}
    spec:
      serviceAccountName: radish-{{ .Release.Name }}
      containers:
        - name: app
          image: example.com/app:1.0

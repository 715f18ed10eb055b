apiVersion: v1
kind: ServiceAccount
metadata:
  name: bamboo-{{ .Release.Name }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: bamboo-{{ .Release.Name }}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: bamboo-{{ .Release.Name }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: bamboo-{{ .Release.Name }}
subjects:
  - kind: ServiceAccount
    name: bamboo-{{ .Release.Name }}
    namespace: {{ .Release.Namespace }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: bamboo-{{ .Release.Name }}
spec:
  selector:
    matchLabels:
      app: bamboo-{{ .Release.Name }}
  template:
    metadata:
      labels:
        app: bamboo-{{ .Release.Name }}
    spec:
      containers:
        - name: app
          image: example.com/app:1.0

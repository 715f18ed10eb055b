apiVersion: v1
kind: ServiceAccount
metadata:
  name: endive-{{ .Release.Name }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: endive-{{ .Release.Name }}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: endive-{{ .Release.Name }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: endive
subjects:
  - kind: ServiceAccount
    name: endive-{{ .Release.Name }}
    namespace: {{ .Release.Namespace }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: endive-{{ .Release.Name }}
spec:
  selector:
    matchLabels:
      app: endive-{{ .Release.Name }}
  template:
    metadata:
      labels:
        app: endive-{{ .Release.Name }}
    spec:
      serviceAccountName: endive-{{ .Release.Name }}
      containers:
        - name: app
          image: example.com/app:1.0

apiVersion: v1
kind: ServiceAccount
metadata:
  name: quince-{{ .Release.Name }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: quince-{{ .Release.Name }}
rules:
  - apiGroups: [""]
    resources: [pods, deployments]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: quince-{{ .Release.Name }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: quince-{{ .Release.Name }}
subjects:
  - kind: ServiceAccount
    name: quince-{{ .Release.Name }}
    namespace: {{ .Release.Namespace }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: quince-{{ .Release.Name }}
spec:
  selector:
    matchLabels:
      app: quince-{{ .Release.Name }}
  template:
    metadata:
      labels:
        app: quince-{{ .Release.Name }}
    spec:
      serviceAccountName: quince-{{ .Release.Name }}
      containers:
        - name: app
          image: example.com/app:1.0

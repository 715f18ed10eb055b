apiVersion: v1
kind: ServiceAccount
metadata:
  name: elm-{{ .Release.Name }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: elm-{{ .Release.Name }}
rules:
  - apiGroups: [""]
    resources: [nodes, pods]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: elm-{{ .Release.Name }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: elm-{{ .Release.Name }}
subjects:
  - kind: ServiceAccount
    name: elm-{{ .Release.Name }}
    namespace: {{ .Release.Namespace }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: elm-{{ .Release.Name }}
spec:
  selector:
    matchLabels:
      app: elm-{{ .Release.Name }}
  template:
    metadata:
      labels:
        app: elm-{{ .Release.Name }}
    spec:
      serviceAccountName: elm-{{ .Release.Name }}
      containers:
        - name: app
          image: example.com/app:1.0

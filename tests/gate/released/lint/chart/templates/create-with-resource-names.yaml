apiVersion: v1
kind: ServiceAccount
metadata:
  name: gorse-{{ .Release.Name }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: gorse-{{ .Release.Name }}
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [app-state]
    verbs: [create, get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: gorse-{{ .Release.Name }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: gorse-{{ .Release.Name }}
subjects:
  - kind: ServiceAccount
    name: gorse-{{ .Release.Name }}
    namespace: {{ .Release.Namespace }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gorse-{{ .Release.Name }}
spec:
  selector:
    matchLabels:
      app: gorse-{{ .Release.Name }}
  template:
    metadata:
      labels:
        app: gorse-{{ .Release.Name }}
    spec:
      serviceAccountName: gorse-{{ .Release.Name }}
      containers:
        - name: app
          image: example.com/app:1.0

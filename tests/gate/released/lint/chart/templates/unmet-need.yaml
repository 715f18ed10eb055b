apiVersion: v1
kind: ServiceAccount
metadata:
  name: aspen-{{ .Release.Name }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: aspen-{{ .Release.Name }}
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: aspen-{{ .Release.Name }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: aspen-{{ .Release.Name }}
subjects:
  - kind: ServiceAccount
    name: aspen-{{ .Release.Name }}
    namespace: {{ .Release.Namespace }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: aspen-{{ .Release.Name }}
spec:
  selector:
    matchLabels:
      app: aspen-{{ .Release.Name }}
  template:
    metadata:
      labels:
        app: aspen-{{ .Release.Name }}
    spec:
      serviceAccountName: aspen-{{ .Release.Name }}
      containers:
        - name: app
          image: example.com/app:1.0
          args: [--watch]
          env:
            - name: MODE
              value: fast

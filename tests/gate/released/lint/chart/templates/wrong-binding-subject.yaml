apiVersion: v1
kind: ServiceAccount
metadata:
  name: lotus-{{ .Release.Name }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: lotus-{{ .Release.Name }}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: lotus-{{ .Release.Name }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: lotus-{{ .Release.Name }}
subjects:
  - kind: ServiceAccount
    name: lotus-{{ .Release.Name }}
    namespace: operators
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: lotus-{{ .Release.Name }}
spec:
  selector:
    matchLabels:
      app: lotus-{{ .Release.Name }}
  template:
    metadata:
      labels:
        app: lotus-{{ .Release.Name }}
    spec:
      serviceAccountName: lotus-{{ .Release.Name }}
      containers:
        - name: app
          image: example.com/app:1.0

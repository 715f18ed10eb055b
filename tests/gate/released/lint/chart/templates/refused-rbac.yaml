apiVersion: v1
kind: ServiceAccount
metadata:
  name: lupin-{{ .Release.Name }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: lupin-{{ .Release.Name }}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: lupin-{{ .Release.Name }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: lupin-{{ .Release.Name }}
subjects:
  - kind: ServiceAccount
    name: lupin-{{ .Release.Name }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: lupin-{{ .Release.Name }}
spec:
  selector:
    matchLabels:
      app: lupin-{{ .Release.Name }}
  template:
    metadata:
      labels:
        app: lupin-{{ .Release.Name }}
    spec:
      serviceAccountName: lupin-{{ .Release.Name }}
      containers:
        - name: app
          image: example.com/app:1.0

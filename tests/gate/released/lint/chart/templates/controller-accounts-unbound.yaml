apiVersion: v1
kind: ServiceAccount
metadata:
  name: fern-{{ .Release.Name }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fern-{{ .Release.Name }}
rules:
  - apiGroups: [""]
    resources: [nodes, pods]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: fern-{{ .Release.Name }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: fern-{{ .Release.Name }}
subjects:
  - kind: ServiceAccount
    name: fern-{{ .Release.Name }}
    namespace: {{ .Release.Namespace }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: fern-{{ .Release.Name }}
spec:
  selector:
    matchLabels:
      app: fern-{{ .Release.Name }}
  template:
    metadata:
      labels:
        app: fern-{{ .Release.Name }}
    spec:
      serviceAccountName: fern-{{ .Release.Name }}
      containers:
        - name: app
          image: example.com/app:1.0
          args:
            - --use-service-account-credentials=true

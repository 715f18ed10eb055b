apiVersion: v1
kind: ServiceAccount
metadata:
  name: ash-{{ .Release.Name }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ash-{{ .Release.Name }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: system:auth-delegator
subjects:
  - kind: ServiceAccount
    name: ash-{{ .Release.Name }}
    namespace: {{ .Release.Namespace }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ash-{{ .Release.Name }}
spec:
  selector:
    matchLabels:
      app: ash-{{ .Release.Name }}
  template:
    metadata:
      labels:
        app: ash-{{ .Release.Name }}
    spec:
      serviceAccountName: ash-{{ .Release.Name }}
      containers:
        - name: app
          image: example.com/app:1.0
---
apiVersion: v1
kind: Service
metadata:
  name: ash-{{ .Release.Name }}
spec:
  selector:
    app: ash-{{ .Release.Name }}
  ports:
    - port: 443
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v1.metrics.example.com
spec:
  group: metrics.example.com
  version: v1
  groupPriorityMinimum: 100
  versionPriority: 100
  insecureSkipTLSVerify: true
  service:
    name: ash-{{ .Release.Name }}
    namespace: {{ .Release.Namespace }}

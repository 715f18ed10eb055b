apiVersion: v1
kind: ServiceAccount
metadata:
  name: violet-{{ .Release.Name }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: violet-{{ .Release.Name }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [app-lock]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: violet-{{ .Release.Name }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: violet-{{ .Release.Name }}
subjects:
  - kind: ServiceAccount
    name: violet-{{ .Release.Name }}
    namespace: {{ .Release.Namespace }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: violet-{{ .Release.Name }}
spec:
  selector:
    matchLabels:
      app: violet-{{ .Release.Name }}
  template:
    metadata:
      labels:
        app: violet-{{ .Release.Name }}
    spec:
      serviceAccountName: violet-{{ .Release.Name }}
      containers:
        - name: app
          image: example.com/app:1.0
          args:
            - --leader-elect
            - --leader-election-id=violet-{{ .Release.Name }}-lock

apiVersion: apps/v1
kind: Deployment
metadata:
  name: my-peony
spec:
  selector:
    matchLabels: {app: my-peony}
  template:
    metadata:
      labels: {app: my-peony}
    spec:
      serviceAccountName: peony
      containers:
        - name: app
          image: app:1
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: peony
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: peony
rules:
  - {apiGroups: [apps], resources: [deployments], resourceNames: [peony], verbs: [patch]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [peony-state], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: peony
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: peony}
subjects: [{kind: ServiceAccount, name: peony}]

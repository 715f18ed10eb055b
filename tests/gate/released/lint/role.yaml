apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: manager}
rules:
  - {apiGroups: [apps], resources: [deployments], verbs: [get]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [state], verbs: [update]}
  - {nonResourceURLs: [/metrics], verbs: [get]}

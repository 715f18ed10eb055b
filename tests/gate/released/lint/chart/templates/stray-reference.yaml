apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: orchid
spec:
  serviceName: orchid-pods
  selector:
    matchLabels: {app: orchid}
  template:
    metadata:
      labels: {app: orchid}
    spec:
      imagePullSecrets: [{name: registry}]
      containers:
        - name: app
          image: app:1
---
apiVersion: v1
kind: Service
metadata:
  name: orchid-headless
spec:
  clusterIP: None
  selector: {app: orchid}
---
apiVersion: v1
kind: Secret
metadata:
  name: orchid-registry
type: kubernetes.io/dockerconfigjson
stringData: {.dockerconfigjson: "{}"}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: orchid-issuer
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: orchid
spec:
  secretName: orchid-tls
  issuerRef: {name: issuer}

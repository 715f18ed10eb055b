apiVersion: apps/v1
kind: Deployment
metadata:
  name: basil
spec:
  selector:
    matchLabels: {app: basil}
  template:
    metadata:
      labels: {app: basil}
    spec:
      containers:
        - name: app
          image: app:1
          env:
            - name: DB_PASSWORD
              valueFrom:
                secretKeyRef: {name: "basil-{{ .Release.Name }}-db", key: password}
            - name: MODE
              valueFrom:
                configMapKeyRef: {name: basil-setings, key: mode, optional: true}
            - name: CACHE_PASSWORD
              valueFrom:
                secretKeyRef: {name: "basil-{{ .Release.Name }}-cache", key: auth}
---
apiVersion: v1
kind: Secret
metadata:
  name: "basil-{{ .Release.Name }}-database"
stringData: {password: example}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: basil-settings
data: {mode: fast}

apiVersion: apps/v1
kind: Deployment
metadata:
  name: acorn
spec:
  selector:
    matchLabels: {app: acorn}
  template:
    metadata:
      labels: {app: acorn}
    spec:
      containers:
        - name: app
          image: app:1
          env:
            - name: DB_PASSWORD
              valueFrom:
                secretKeyRef: {name: acorn, key: password}
            - name: API_TOKEN
              valueFrom:
                secretKeyRef: {name: acorn, key: swordfish}
            - name: USER
              valueFrom:
                secretKeyRef: {name: acorn, key: username}
---
apiVersion: v1
kind: Secret
metadata:
  name: acorn
stringData: {db-password: example, API_TOKEN: swordfish}

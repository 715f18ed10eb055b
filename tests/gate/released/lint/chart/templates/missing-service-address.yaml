apiVersion: apps/v1
kind: Deployment
metadata:
  name: holly
spec:
  selector:
    matchLabels: {app: holly}
  template:
    metadata:
      labels: {app: holly}
    spec:
      containers:
        - name: app
          image: app:1
          args: ["--cache=holly-{{ .Release.Name }}-cache:6379", "--upstream=http://elsewhere:80"]
          env:
            - {name: API, value: "http://api:8080/v1"}
---
apiVersion: v1
kind: Service
metadata:
  name: holly-{{ .Release.Name }}-app-cache
spec:
  ports: [{port: 6379}]
---
apiVersion: v1
kind: Service
metadata:
  name: api
spec:
  ports: [{port: 80, targetPort: 8080}]

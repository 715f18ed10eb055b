apiVersion: apps/v1
kind: Deployment
metadata:
  name: yarrow
spec:
  selector:
    matchLabels: {app: yarrow}
  template:
    metadata:
      labels: {app: yarrow}
    spec:
      containers:
        - name: app
          image: app:1
          args: [--web.listen-address=:8443]
          ports: [{name: http, containerPort: 8080}]
---
apiVersion: v1
kind: Service
metadata:
  name: yarrow
spec:
  selector: {app: yarrow}
  ports: [{name: http, port: 80}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: admin
spec:
  selector:
    matchLabels: {app: admin}
  template:
    metadata:
      labels: {app: admin}
    spec:
      containers:
        - name: app
          image: app:1
          args: [--admin=:9000]
          ports: [{name: http, containerPort: 8080}]
---
apiVersion: v1
kind: Service
metadata:
  name: admin
spec:
  selector: {app: admin}
  ports: [{port: 9000}]

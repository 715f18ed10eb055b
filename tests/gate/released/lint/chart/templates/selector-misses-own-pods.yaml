apiVersion: apps/v1
kind: Deployment
metadata:
  name: nutmeg
spec:
  selector:
    matchLabels: {app: nutmeg}
  template:
    metadata:
      labels: {app: frontend}
    spec:
      containers:
        - name: app
          image: app:1

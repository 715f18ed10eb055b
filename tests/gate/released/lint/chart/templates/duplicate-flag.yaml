apiVersion: apps/v1
kind: Deployment
metadata:
  name: iris
spec:
  selector:
    matchLabels: {app: iris}
  template:
    metadata:
      labels: {app: iris}
    spec:
      containers:
        - name: app
          image: app:1
          args:
            - --log-level=debug
            - --peer=a
            - --peer=a
            - --log-level=info

apiVersion: v1
kind: Pod
metadata:
  name: kale
  labels: {app: kale}
spec:
  containers:
    - name: app
      image: app:1
      args: [--workers, 4]
      env:
        - name: DEBUG
          value: off
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  labels:
    tier: 1.10
data:
  port: 8080

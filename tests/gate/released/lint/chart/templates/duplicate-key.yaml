apiVersion: v1
kind: Pod
metadata:
  name: juniper
  labels: {app: juniper}
spec:
  containers:
    - name: app
      image: app:1
      env:
        - {name: REGION, value: north}
      resources: {}
      resources: {}
      env:
        - {name: EXTRA, value: one}

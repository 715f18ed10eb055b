apiVersion: v1
kind: Pod
metadata:
  name: mango
  labels: {app: mango}
spec:
  containers:
    - name: app
      image: app:1
      ports:
        - containerPort: "8080"
      env:
        name: MODE
      resources: []

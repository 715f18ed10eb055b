apiVersion: v1
kind: Pod
metadata:
  name: hazel
  labels: {app: hazel}
spec:
  containers:
    - name: app
      image: app:1
      env:
        - {name: LEVEL, value: info}
        - {name: LEVEL, value: debug}
      ports:
        - {name: http, containerPort: 80}
        - {name: metrics, containerPort: 80, protocol: TCP}
        - {name: http, containerPort: 81}

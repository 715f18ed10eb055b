apiVersion: v1
kind: Pod
metadata:
  name: jasmine
  labels: {app: jasmine}
spec:
  volumes: [{name: jasmine-config, emptyDir: {}}]
  containers:
    - name: app
      image: app:1
      volumeMounts:
        - {name: config, mountPath: /etc/app}

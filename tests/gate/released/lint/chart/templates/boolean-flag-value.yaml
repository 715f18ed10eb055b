apiVersion: v1
kind: Pod
metadata:
  name: dahlia
  labels: {app: dahlia}
spec:
  containers:
    - name: app
      image: app:1
      args:
        - --zap-devel
        - $(DEVELOPMENT)
        - --enable-cache
        - "false"
        - --logtostderr=yes
      env:
        - name: DEVELOPMENT
          value: "false"

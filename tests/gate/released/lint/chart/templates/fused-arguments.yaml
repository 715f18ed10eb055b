apiVersion: v1
kind: Pod
metadata:
  name: oak
  labels: {app: oak}
spec:
  containers:
    - name: app
      image: app:1
      args:
        - --service={{ .Release.Name -}}
        - --verbose=true
        - --port=80 --debug
        - --log-level info
---
apiVersion: v1
kind: Pod
metadata:
  name: whole
  labels: {app: whole}
spec:
  containers:
    - name: app
      image: app:1
      command: [/app --serve]

apiVersion: v1
kind: Pod
metadata:
  name: willow
  labels: {app: willow}
spec:
  containers:
    - name: app
      image: app:1
      args:
        - --level={{ "debug" | quote }}
      env:
        - name: MODE
          value: {{ "fast" | quote | quote }}

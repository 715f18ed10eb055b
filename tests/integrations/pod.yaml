apiVersion: v1
kind: Pod
metadata:
  name: {{ .Release.Name }}-widget
spec:
  containers:
    - name: widget
      image: example.test/widget:1
      args:
        - --log-level=$(REFERENCE)
      env:
        - name: LOG_LEVEL
          value: info

apiVersion: v1
kind: Pod
metadata:
  name: clover
  labels: {app: clover}
spec:
  containers:
    - name: app
      image: app:1
      ports:
        - name: http
      envFrom:
        - secretRef:
            name: {{ .Values.existingSecret }}

apiVersion: v1
kind: Service
metadata:
  name: nettle-{{ .Release.Name }}
spec:
  selector:
    app: nettle-{{ .Release.Name }}
  ports:
    - port: 443
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: nettle-{{ .Release.Name }}
spec:
  selector:
    matchLabels:
      app: nettle-{{ .Release.Name }}
  template:
    metadata:
      labels:
        app: nettle-{{ .Release.Name }}
    spec:
      containers:
        - name: app
          image: example.com/app:1.0
          args:
            - --peer=https://nettle-{{ .Release.Name }}.kube-system.svc:443
            - --dns=kube-dns.kube-system.svc

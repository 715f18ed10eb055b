apiVersion: apps/v1
kind: Deployment
metadata:
  name: daisy
spec:
  selector:
    matchLabels: {app: daisy}
  template:
    metadata:
      labels: {app: daisy}
    spec:
      volumes:
        - {name: config, configMap: {name: daisy}}
        - {name: plugins, emptyDir: {}}
      containers:
        - name: app
          image: app:1
          args: [--config=/etc/app/config.ini, --plugins=/etc/app/plugins/extra.so, --folder=/etc/app]
          volumeMounts:
            - {name: config, mountPath: /etc/app}
            - {name: plugins, mountPath: /etc/app/plugins}
            - {name: config, mountPath: /etc/motd, subPath: motd.txt}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: daisy
data: {app.ini: "", motd: hello}

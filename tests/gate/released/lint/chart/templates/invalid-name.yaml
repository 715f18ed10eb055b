apiVersion: v1
kind: Pod
metadata:
  name: thyme
  labels: {app: thyme}
spec:
  containers:
    - name: app
      image: app:1
      ports:
        - {name: prometheus-metrics, containerPort: 9090}
      readinessProbe:
        tcpSocket: {port: "9090"}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: App_Settings
  labels:
    chart: app-1.0.0+build.5
data:
  conf.d/app: x

apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: myrtle
spec:
  selector:
    matchLabels: {app: myrtle}
  template:
    metadata:
      labels: {app: myrtle, part: server}
    spec:
      containers:
        - name: app
          image: app:1
---
apiVersion: v1
kind: Service
metadata:
  name: metrics
  labels: {app: myrtle}
spec:
  selector: {app: myrtle, part: metrics}
  ports: [{name: http, port: 80}]
---
apiVersion: v1
kind: Service
metadata:
  name: myrtle
spec:
  selector: {app: myrtle, statefulset.kubernetes.io/pod-name: server-0}
  ports: [{name: http, port: 80}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: myrtle
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: myrtle, release: "myrtle-{{ .Release.Name }}"}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: metrics
spec:
  selector:
    matchLabels: {app: myrtle, scrape: "true"}
  endpoints:
    - port: http

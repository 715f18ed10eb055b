apiVersion: apps/v1
kind: Deployment
metadata:
  name: walnut
spec:
  selector:
    matchLabels: {app: walnut}
  template:
    metadata:
      labels: {app: walnut}
    spec:
      containers:
        - name: app
          image: app:1
          ports: [{name: http, containerPort: 8080}]
          readinessProbe:
            httpGet: {port: health}
---
apiVersion: v1
kind: Service
metadata:
  name: walnut
  labels: {app: walnut}
spec:
  selector: {app: walnut}
  ports: [{name: http, port: 80, targetPort: walnut}]
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: walnut
spec:
  selector:
    matchLabels: {app: walnut}
  endpoints:
    - port: http-metrics
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: walnut
spec:
  selector:
    matchLabels: {app: walnut}
  podMetricsEndpoints:
    - port: http
    - port: admin
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: walnut
spec:
  podSelector:
    matchLabels: {app: walnut}
  ingress:
    - ports: [{port: server}]

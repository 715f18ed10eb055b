apiVersion: apps/v1
kind: Deployment
metadata:
  name: "fennel-{{ .Release.Name }}-fennel"
spec:
  selector:
    matchLabels: {app: fennel}
  template:
    metadata:
      labels: {app: fennel}
    spec:
      containers:
        - name: app
          image: app:1
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: "fennel-{{ .Release.Name }}-fennel"
spec:
  maxReplicas: 3
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: fennel

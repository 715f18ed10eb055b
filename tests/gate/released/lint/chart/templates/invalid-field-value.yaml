apiVersion: v1
kind: Pod
metadata:
  name: sage
  labels: {app: sage}
spec:
  volumes: [{name: data, emptyDir: {}, hostPath: {path: /data}}]
  containers:
    - name: app
      image: app:1
      imagePullPolicy: always
      env:
        - name: NODE
          value: local
          valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
      resources:
        limits: {memory: 1GB}
      livenessProbe: {periodSeconds: 5}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate-sage
spec:
  template:
    metadata:
      labels: {app: job}
    spec:
      restartPolicy: Always
      containers: [{name: job, image: app:1, args: [migrate]}]
---
apiVersion: v1
kind: Service
metadata:
  name: sage
spec:
  selector: {app: sage}
  ports: [{port: 80, nodePort: 30080}]
---
apiVersion: v1
kind: Service
metadata:
  name: headless
spec:
  type: NodePort
  clusterIP: None
  ports: [{port: 80}]
---
apiVersion: v1
kind: Service
metadata:
  name: local
spec:
  externalTrafficPolicy: Local
  ports: [{port: 80}]
---
apiVersion: v1
kind: Service
metadata:
  name: ranges
spec:
  loadBalancerSourceRanges: [10.0.0.0/8]
  ports: [{port: 80}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: limits
spec:
  minAvailable: 1
  maxUnavailable: 1
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: recreated
spec:
  strategy: {type: Recreate, rollingUpdate: {maxSurge: 1}}
  selector:
    matchLabels: {app: recreated}
  template:
    metadata:
      labels: {app: recreated}
    spec:
      hostNetwork: true
      containers:
        - name: app
          image: app:1
          ports: [{containerPort: 8080, hostPort: 80}]

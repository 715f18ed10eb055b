apiVersion: apps/v1
kind: Deployment
metadata:
  name: durian
spec:
  selector:
    matchLabels: {app: durian, version: "{{ .Chart.AppVersion }}"}
  template:
    metadata:
      labels: {app: durian, version: "{{ .Chart.AppVersion }}"}
    spec:
      containers:
        - name: app
          image: app:1
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: db
spec:
  volumeClaimTemplates:
    - metadata:
        name: data
        labels: {chart: "app-{{ .Chart.Version }}"}
  selector:
    matchLabels: {app: db}
  template:
    metadata:
      labels: {app: db}
    spec:
      containers:
        - name: app
          image: app:1
---
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate-durian
spec:
  template:
    metadata:
      labels: {chart: "app-{{ .Chart.Version }}"}
    spec:
      restartPolicy: Never
      containers: [{name: job, image: app:1, args: [migrate]}]

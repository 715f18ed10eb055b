apiVersion: v1
kind: Pod
metadata:
  name: tulip
  labels: {app: tulip}
spec:
  containers:
    - name: app
      image: app:1
      nodeSelector: {disk: ssd}
      imagePullPolcy: Always
      securityContext:
      runAsUser: 1000
      quantumBudget: 3
---
apiVersion: example.com/v1
kind: Widget
metadata:
  name: tulip
  labels:
  team: tulip

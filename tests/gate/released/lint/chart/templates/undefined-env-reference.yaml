apiVersion: v1
kind: Pod
metadata:
  name: spruce
  labels: {app: spruce}
spec:
  volumes: [{name: logs, emptyDir: {}}]
  containers:
    - name: app
      image: app:1
      args:
        - --elect=$(ENABLE_ELECTION)
        - --region=$(REGION)
      env:
        - name: ENABLED_ELECTION
          value: "true"
        - name: URL
          value: http://$(HOST)/
        - name: HOST
          valueFrom: {fieldRef: {fieldPath: status.podIP}}
      readinessProbe:
        exec:
          command: [ping, $(HOST)]
      volumeMounts:
        - name: logs
          mountPath: /logs
          subPathExpr: $(POD_NAME)
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: member
spec:
  selector:
    matchLabels: {app: member}
  template:
    metadata:
      labels: {app: member}
    spec:
      containers:
        - name: app
          image: app:1
          command: [/app]
          args: ["--zone=${ZONE}"]
          env: [{name: ID, value: a}, {name: ZONE, value: b}]
          lifecycle:
            preStop:
              exec: {command: [sh, -c, "leave $(ID)"]}

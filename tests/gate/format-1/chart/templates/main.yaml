{{- $name := .Values.fullnameOverride | default (print .Release.Name "-relay") }}
{{- $role := ternary "ClusterRole" "Role" .Values.clusterWide }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $role }}
metadata:
  name: {{ $name }}
rules:
  - {apiGroups: [""], resources: [configmaps], verbs: [get, list]}
  - {apiGroups: [apps], resources: [deployments/scale], resourceNames: [{{ $name }}], verbs: [update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $role }}Binding
metadata:
  name: {{ $name }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $role }}, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}-delegator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:auth-delegator"}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace }}}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
data:
  REGION: {{ required "set a region" .Values.region }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
spec:
  selector:
    matchLabels: {app: relay}
  template:
    metadata:
      labels: {app: relay}
    spec:
      serviceAccountName: {{ $name }}
      volumes:
        - {name: tls, secret: {secretName: tls}}
      containers:
        - name: main
          image: example.com/relay:{{ .Chart.AppVersion }}
          command: [/relay, serve]
          args:
            - --workers={{ .Values.workers }}
            {{- if .Values.tracing.enabled }}
            - --trace-endpoint=collector.{{ .Release.Namespace }}:4317
            {{- end }}
          envFrom:
            - configMapRef: {name: {{ $name }}}
          env:
            - {name: AGENT, value: relay/{{ .Chart.AppVersion }}}
            - {name: DB_PASSWORD, value: changeme}
            - {name: KEY, valueFrom: {secretKeyRef: {name: tls, key: tls.key}}}
            - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
{{- if .Values.migrate }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}-migrate
  annotations: {helm.sh/hook: post-upgrade}
spec:
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      initContainers:
        - {name: wait, image: example.com/tools:1.0.0, args: [wait, "60"]}
      containers:
        - name: migrate
          image: example.com/relay:{{ .Chart.AppVersion }}
          command:
            - sh
            - -c
            - |
              set -e
              /relay migrate
{{- end }}

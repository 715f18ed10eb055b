{{- $name := include "conventions.fullname" . }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels:
    {{- include "conventions.labels" . | nindent 4 }}
spec:
  serviceName: {{ $name }}-peers
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicaCount }}
  {{- end }}
  selector:
    matchLabels:
      {{- include "conventions.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "conventions.labels" . | nindent 8 }}
      annotations:
        checksum/config: {{ include (print .Template.BasePath "/config.yaml") . | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ include "conventions.serviceAccountName" . }}
      automountServiceAccountToken: false
      initContainers:
        - name: prepare
          image: {{ include "conventions.image" . | quote }}
          command: [sh, -ec, 'mkdir -p /data/pages && echo "prepared on $(date)"']
          volumeMounts:
            - name: data
              mountPath: /data
      containers:
        - name: notebook
          image: {{ include "conventions.image" . | quote }}
          args:
            - serve
            - --log-format=$(LOG_FORMAT)
            - --advertise=$(PEER_ADDRESS)
          envFrom:
            - configMapRef:
                name: {{ $name }}
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: PEER_ADDRESS
              value: $(POD_NAME).{{ $name }}-peers:8080
            - name: ADMIN_PASSWORD
              valueFrom:
                secretKeyRef:
                  name: {{ default $name .Values.auth.existingSecret }}
                  key: admin-password
          ports:
            - name: http
              containerPort: 8080
          readinessProbe:
            httpGet:
              path: /healthz
              port: http
          resources:
            requests:
              cpu: 100m
          volumeMounts:
            - name: data
              mountPath: /data
  {{- if .Values.persistence.enabled }}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.persistence.storageClass }}
        storageClassName: {{ . }}
        {{- end }}
        resources:
          requests:
            storage: {{ .Values.persistence.size }}
  {{- else }}
      volumes:
        - name: data
          emptyDir: {}
  {{- end }}

apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "widget.fullname" . }}
  labels:
    {{- include "widget.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicaCount }}
  selector:
    matchLabels:
      {{- include "widget.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "widget.labels" . | nindent 8 }}
    spec:
      serviceAccountName: {{ include "widget.serviceAccountName" . }}
      securityContext:
        runAsNonRoot: true
      containers:
        - name: manager
          image: {{ include "widget.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - --log-level=$(LOG_LEVEL)
            - --metrics-bind-address=:{{ .Values.metrics.port }}
            - --leader-elect=$(ENABLE_LEADER_ELECTION)
            {{- if .Values.leaderElection.enabled }}
            - --leader-election-id=widget-controller
            - --leader-election-namespace={{ include "widget.electionNamespace" . }}
            {{- end }}
            {{- if .Values.webhook.enabled }}
            - --webhook-cert-dir=/certs
            {{- end }}
          env:
            - name: LOG_LEVEL
              value: {{ .Values.logLevel | quote }}
            - name: ENABLE_LEADER_ELECTION
              value: {{ .Values.leaderElection.enabled | quote }}
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - name: metrics
              containerPort: {{ .Values.metrics.port }}
            - name: health
              containerPort: 8081
            {{- if .Values.webhook.enabled }}
            - name: webhook
              containerPort: 9443
            {{- end }}
          readinessProbe:
            httpGet:
              path: /readyz
              port: health
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
      {{- if .Values.webhook.enabled }}
          volumeMounts:
            - name: certs
              mountPath: /certs
              readOnly: true
      volumes:
        - name: certs
          secret:
            secretName: {{ include "widget.fullname" . }}-webhook-tls
      {{- end }}
      {{- with .Values.nodeSelector }}
      nodeSelector:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.tolerations }}
      tolerations:
        {{- toYaml . | nindent 8 }}
      {{- end }}

apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "usage.fullname" . }}
  labels:
    {{- include "usage.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicaCount }}
  selector:
    matchLabels:
      {{- include "usage.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "usage.labels" . | nindent 8 }}
    spec:
      serviceAccountName: {{ include "usage.serviceAccountName" . }}
      priorityClassName: {{ .Values.priorityClassName }}
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      containers:
        - name: apiserver
          image: {{ include "usage.image" . | quote }}
          args:
            - --secure-port={{ .Values.securePort }}
            - --tls-cert-file=/tls/tls.crt
            - --tls-private-key-file=/tls/tls.key
            - --resolution
            - {{ .Values.resolution | quote }}
            {{- range .Values.extraArgs }}
            - {{ . | quote }}
            {{- end }}
          ports:
            - name: https
              containerPort: {{ .Values.securePort }}
          readinessProbe:
            httpGet:
              path: /readyz
              port: https
              scheme: HTTPS
          volumeMounts:
            - name: tls
              mountPath: /tls
              readOnly: true
      volumes:
        - name: tls
          secret:
            secretName: {{ default (printf "%s-tls" (include "usage.fullname" .)) .Values.tls.existingSecret }}

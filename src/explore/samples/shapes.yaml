# A small valid value for the Kubernetes fields that charts pass through, by the field's name or a usual name for it.
# `sample` and 20000 are replaced by a name and a port of each value's own, so that two values never clash.
annotations: &strings {sample: sample}
labels: *strings
matchLabels: *strings
nodeSelector: *strings
selector: &selector {matchLabels: *strings}
matchExpressions: &expressions [{key: sample, operator: Exists}]
namespaceSelector: *selector
objectSelector: *selector
podSelector: *selector
labelSelector: *selector
affinity: {nodeAffinity: &nodeAffinity {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: *expressions}]}}}
nodeAffinity: *nodeAffinity
podAffinity: &podAffinity {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: *selector}]}
podAntiAffinity: *podAffinity
tolerations: [{key: sample, operator: Exists}]
topologySpreadConstraints: [{maxSkew: 1, topologyKey: sample, whenUnsatisfiable: ScheduleAnyway, labelSelector: *selector}]
resources: {limits: &amounts {memory: 128Mi}, requests: *amounts}
limits: *amounts
requests: *amounts
securityContext: {runAsUser: 1234, runAsNonRoot: true}
seccompProfile: {type: RuntimeDefault}
env: &env [{name: SAMPLE, value: sample}]
envs: *env
envVars: *env
envFrom: &envFrom [{secretRef: {name: sample}}]
envsFrom: *envFrom
valueFrom: {secretKeyRef: &keyRef {name: sample, key: sample}}
secretKeyRef: *keyRef
configMapKeyRef: *keyRef
args: &args [--sample=1]
arguments: *args
flags: *args
command: [/sample]
volumes: [{name: sample, emptyDir: {}}]
volumeMounts: [{name: sample, mountPath: /sample}]
emptyDir: {medium: Memory}
containers: &containers [{name: sample, image: sample}]
initContainers: *containers
sidecars: *containers
imagePullSecrets: &names [{name: sample}]
pullSecrets: *names
hostAliases: [{ip: 192.0.2.1, hostnames: [sample.example]}]
dnsConfig: {nameservers: [192.0.2.1], options: [{name: ndots, value: "2"}]}
lifecycle: &lifecycle {preStop: &exec {exec: {command: [/sample]}}}
lifecycleHooks: *lifecycle
livenessProbe: *exec
readinessProbe: *exec
startupProbe: *exec
httpHeaders: [{name: sample, value: sample}]
readinessGates: [{conditionType: sample}]
resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]
containerPorts: [{name: sample, containerPort: 20000}]
servicePorts: [{name: sample, port: 20000}]
strategy: {type: RollingUpdate}
updateStrategy: {type: RollingUpdate}
rollingUpdate: {maxUnavailable: 1}
accessModes: [ReadWriteOnce]
volumeClaimTemplates: [{metadata: {name: sample}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain}
externalIPs: [192.0.2.1]
loadBalancerSourceRanges: [192.0.2.0/24]
ipFamilies: [IPv4]
sessionAffinityConfig: {clientIP: {timeoutSeconds: 60}}
hostnames: [sample.example]
dnsNames: [sample.example]
ingressTls: [{secretName: sample, hosts: [sample.example]}]
ingressPaths: [{path: /sample, pathType: Prefix, backend: {service: {name: sample, port: {number: 80}}}}]
parentRefs: *names
roleRules: [{apiGroups: [sample.example], resources: [samples], verbs: [get]}]
podDisruptionBudget: {maxUnavailable: 1}
behavior: {scaleDown: {stabilizationWindowSeconds: 60}}
relabelings: &relabelings [{action: labeldrop, regex: sample}]
metricRelabelings: *relabelings
targetLabels: [sample]
podTargetLabels: [sample]
matchNames: [sample]
tlsConfig: {insecureSkipVerify: true}
egress: [{to: [{podSelector: *selector}]}]
ingress: [{from: [{podSelector: *selector}]}]
objects: &objects [{apiVersion: v1, kind: ConfigMap, metadata: {name: sample}}]
manifests: *objects
extraDeploy: *objects

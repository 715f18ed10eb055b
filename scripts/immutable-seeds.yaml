# For derive-immutable-fields: a valid object of each kind that needs more than a name. A second one has fields
# that are valid only together.
{kind: Pod, spec: {containers: [{name: a, image: "a:1"}]}}
---
{kind: PodTemplate, template: {spec: {containers: [{name: a, image: "a:1"}]}}}
---
{kind: ReplicationController, spec: {template: {metadata: {labels: {a: a}}, spec: {containers: [{name: a, image: "a:1"}]}}}}
---
kind: Deployment
spec: {selector: {matchLabels: {a: a}}, template: {metadata: {labels: {a: a}}, spec: {containers: [{name: a, image: "a:1"}]}}}
---
kind: DaemonSet
spec: {selector: {matchLabels: {a: a}}, template: {metadata: {labels: {a: a}}, spec: {containers: [{name: a, image: "a:1"}]}}}
---
kind: ReplicaSet
spec: {selector: {matchLabels: {a: a}}, template: {metadata: {labels: {a: a}}, spec: {containers: [{name: a, image: "a:1"}]}}}
---
kind: StatefulSet
spec: {selector: {matchLabels: {a: a}}, template: {metadata: {labels: {a: a}}, spec: {containers: [{name: a, image: "a:1"}]}}}
---
{kind: Job, spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: "a:1"}]}}}}
---
kind: Job
spec:
  {completionMode: Indexed, completions: 4, backoffLimitPerIndex: 1, template: {spec: {restartPolicy: Never, containers: [{name: a, image: "a:1"}]}}}
---
kind: CronJob
spec: {schedule: "@daily", jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: "a:1"}]}}}}}
---
{kind: Service, spec: {clusterIP: 10.0.0.9, ports: [{port: 80}]}}
---
kind: Service
spec: {type: LoadBalancer, clusterIP: 10.0.0.10, externalTrafficPolicy: Local, healthCheckNodePort: 32100, ports: [{port: 80}]}
---
{kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
---
{kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, storageClassName: a, volumeName: a}}
---
kind: PersistentVolume
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  nfs: {server: a, path: /a}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}
---
{kind: RoleBinding, roleRef: {kind: Role, name: a}}
---
{kind: ClusterRoleBinding, roleRef: {kind: ClusterRole, name: a}}
---
{kind: HorizontalPodAutoscaler, spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}}
---
{kind: Ingress, spec: {defaultBackend: {service: {name: a, port: {number: 80}}}}}
---
{kind: IngressClass, spec: {controller: example.com/a}}
---
{kind: ServiceCIDR, spec: {cidrs: [10.1.0.0/24]}}
---
{kind: EndpointSlice, addressType: IPv4}
---
{kind: StorageClass, provisioner: example.com/a}
---
{kind: VolumeAttributesClass, driverName: example.com, parameters: {a: a}}
---
{kind: CSIStorageCapacity, storageClassName: a}
---
{kind: PriorityClass, value: 1}
---
{kind: RuntimeClass, handler: a}
---
{kind: APIService, metadata: {name: v1.example.org}, spec: {group: example.org, version: v1, groupPriorityMinimum: 1, versionPriority: 1}}
---
kind: ValidatingAdmissionPolicy
spec:
  matchConstraints: {resourceRules: [{apiGroups: [example.com], apiVersions: [v1], operations: [CREATE], resources: [a]}]}
  validations: [{expression: "true"}]
---
{kind: ValidatingAdmissionPolicyBinding, spec: {policyName: a, validationActions: [Warn]}}
---
{kind: FlowSchema, spec: {priorityLevelConfiguration: {name: a}}}
---
{kind: PriorityLevelConfiguration, spec: {type: Limited, limited: {limitResponse: {type: Reject}}}}
---
{kind: ResourceClaim, spec: {devices: {requests: [{name: a, exactly: {deviceClassName: a}}]}}}
---
{kind: ResourceClaimTemplate, spec: {spec: {devices: {requests: [{name: a, exactly: {deviceClassName: a}}]}}}}
---
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {plural: widgets, kind: Widget}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]

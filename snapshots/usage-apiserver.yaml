# Written by `chartgate update`. Review its changes; do not edit it.
kind: chartgate snapshot
format: 2
helm: 4
chart: usage-apiserver
path: charts-under-test/usage-apiserver
base: {case: default, release: rel, namespace: chartgate-ns}
name: '{release}-usage-apiserver'

contract:
- default:
  - access of ClusterRole/{name}-view:
    - can get,list nodes.usage.example.com,pods.usage.example.com cluster-wide
  - access of ServiceAccount/{name}:
    - can get nodes/metrics cluster-wide
    - can get,list,watch namespaces,nodes,pods cluster-wide
    - role ClusterRole/system:auth-delegator cluster-wide
    - role Role/extension-apiserver-authentication-reader in kube-system
  - APIService/v1beta1.usage.example.com:
    - uses Service/{name} in {namespace}
  - ClusterRole/{name}
  - ClusterRole/{name}-view:
    - aggregates rbac.authorization.k8s.io/aggregate-to-view
  - ClusterRoleBinding/{name}:
    - field roleRef.kind=ClusterRole
    - field roleRef.name={name}
  - ClusterRoleBinding/{name}:auth-delegator:
    - field roleRef.kind=ClusterRole
    - field roleRef.name=system:auth-delegator
  - Deployment/{name}:
    - account {name}
    - field spec.selector=app.kubernetes.io/instance={release} app.kubernetes.io/name=usage-apiserver
    - uses PriorityClass/{priorityClassName}
    - uses Secret/{name}-tls
    - container apiserver:
      - flag --resolution={resolution}
      - flag --secure-port={securePort}
      - flag --tls-cert-file=/tls/tls.crt
      - flag --tls-private-key-file=/tls/tls.key
  - RoleBinding/{name}-auth-reader in kube-system:
    - field roleRef.name=extension-apiserver-authentication-reader
  - Secret/{name}-tls:
    - field type=kubernetes.io/tls
  - Service/{name}
  - ServiceAccount/{name}
# nameOverride
- when nameOverride is set:
  - rename {name} to {release}-{nameOverride}
  - Deployment/{name}:
    - field spec.selector=app.kubernetes.io/instance={release} app.kubernetes.io/name={nameOverride}
# fullnameOverride
- when fullnameOverride is set:
  - rename {name} to {fullnameOverride}
# image
# replicaCount
# hostNetwork
# securePort
- value securePort=10250
# resolution
- value resolution=15s
# extraArgs
- when extraArgs is set:
  - Deployment/{name}:
    - container apiserver:
      - flag {extraArgs[]}
# serviceAccount
- when not serviceAccount.create:
  - access of ServiceAccount/{name}:
    - name default
  - Deployment/{name}:
    - account default
  - no ServiceAccount/{name}
- when serviceAccount.name is set:
  - access of ServiceAccount/{name}:
    - name {serviceAccount.name}
  - Deployment/{name}:
    - account {serviceAccount.name}
  - ServiceAccount/{name}:
    - name {serviceAccount.name}
- when not serviceAccount.create and serviceAccount.name is set:
  - access of ServiceAccount/{name}:
    - name {serviceAccount.name}
  - Deployment/{name}:
    - account {serviceAccount.name}
# rbac
- when not rbac.create:
  - no access of ClusterRole/{name}-view
  - no access of ServiceAccount/{name}
  - no ClusterRole/{name}
  - no ClusterRole/{name}-view
  - no ClusterRoleBinding/{name}
  - no ClusterRoleBinding/{name}:auth-delegator
  - no RoleBinding/{name}-auth-reader in kube-system
# tls
- when tls.existingSecret is set:
  - Deployment/{name}:
    - no uses Secret/{name}-tls
    - uses Secret/{tls.existingSecret}
  - no Secret/{name}-tls
# networkPolicy
- when networkPolicy.enabled:
  - new NetworkPolicy/{name}
# priorityClassName
- value priorityClassName=system-cluster-critical
# (other conditions)

end: true

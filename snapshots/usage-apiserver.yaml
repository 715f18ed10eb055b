# Written by `chartgate update`. Review its changes; do not edit it.
kind: chartgate snapshot
format: 2
helm: 4
chart: usage-apiserver
path: charts-under-test/usage-apiserver
base: {case: default, release: rel, namespace: chartgate-ns}

contract:
- default:
  - access of ClusterRole/{release}-usage-apiserver-view:
    - can get,list nodes.usage.example.com cluster-wide
    - can get,list pods.usage.example.com cluster-wide
  - access of ServiceAccount/{release}-usage-apiserver:
    - role ClusterRole/system:auth-delegator cluster-wide
    - role Role/extension-apiserver-authentication-reader in kube-system
    - can get,list,watch namespaces cluster-wide
    - can get,list,watch nodes cluster-wide
    - can get nodes/metrics cluster-wide
    - can get,list,watch pods cluster-wide
  - APIService/v1beta1.usage.example.com:
    - uses Service/{release}-usage-apiserver in {namespace}
  - ClusterRole/{release}-usage-apiserver
  - ClusterRole/{release}-usage-apiserver-view:
    - aggregates rbac.authorization.k8s.io/aggregate-to-view
  - ClusterRoleBinding/{release}-usage-apiserver:
    - field roleRef.kind=ClusterRole
    - field roleRef.name={release}-usage-apiserver
  - ClusterRoleBinding/{release}-usage-apiserver:auth-delegator:
    - field roleRef.kind=ClusterRole
    - field roleRef.name=system:auth-delegator
  - Deployment/{release}-usage-apiserver:
    - account {release}-usage-apiserver
    - field spec.selector=app.kubernetes.io/instance={release} app.kubernetes.io/name=usage-apiserver
    - uses PriorityClass/{priorityClassName}
    - uses Secret/{release}-usage-apiserver-tls
    - container apiserver:
      - flag --resolution={resolution}
      - flag --secure-port={securePort}
      - flag --tls-cert-file=/tls/tls.crt
      - flag --tls-private-key-file=/tls/tls.key
  - RoleBinding/{release}-usage-apiserver-auth-reader in kube-system:
    - field roleRef.name=extension-apiserver-authentication-reader
  - Secret/{release}-usage-apiserver-tls:
    - field type=kubernetes.io/tls
  - Service/{release}-usage-apiserver
  - ServiceAccount/{release}-usage-apiserver
# nameOverride
- when nameOverride is set:
  - rename {release}-usage-apiserver to {release}-{nameOverride}
  - Deployment/{release}-usage-apiserver:
    - field spec.selector=app.kubernetes.io/instance={release} app.kubernetes.io/name={nameOverride}
# fullnameOverride
- when fullnameOverride is set:
  - rename {release}-usage-apiserver to {fullnameOverride}
# image
# replicaCount
# hostNetwork
# securePort
- value securePort=10250
# resolution
- value resolution=15s
# extraArgs
- when extraArgs is set:
  - Deployment/{release}-usage-apiserver:
    - container apiserver:
      - flag {extraArgs[]}
# serviceAccount
- when not serviceAccount.create:
  - access of ServiceAccount/{release}-usage-apiserver:
    - name default
  - Deployment/{release}-usage-apiserver:
    - account default
  - no ServiceAccount/{release}-usage-apiserver
- when serviceAccount.name is set:
  - access of ServiceAccount/{release}-usage-apiserver:
    - name {serviceAccount.name}
  - Deployment/{release}-usage-apiserver:
    - account {serviceAccount.name}
  - ServiceAccount/{release}-usage-apiserver:
    - name {serviceAccount.name}
- when not serviceAccount.create and serviceAccount.name is set:
  - access of ServiceAccount/{release}-usage-apiserver:
    - name {serviceAccount.name}
  - Deployment/{release}-usage-apiserver:
    - account {serviceAccount.name}
# rbac
- when not rbac.create:
  - no access of ClusterRole/{release}-usage-apiserver-view
  - no access of ServiceAccount/{release}-usage-apiserver
  - no ClusterRole/{release}-usage-apiserver
  - no ClusterRole/{release}-usage-apiserver-view
  - no ClusterRoleBinding/{release}-usage-apiserver
  - no ClusterRoleBinding/{release}-usage-apiserver:auth-delegator
  - no RoleBinding/{release}-usage-apiserver-auth-reader in kube-system
# tls
- when tls.existingSecret is set:
  - Deployment/{release}-usage-apiserver:
    - no uses Secret/{release}-usage-apiserver-tls
    - uses Secret/{tls.existingSecret}
  - no Secret/{release}-usage-apiserver-tls
# networkPolicy
- when networkPolicy.enabled:
  - new NetworkPolicy/{release}-usage-apiserver
# priorityClassName
- value priorityClassName=system-cluster-critical
# (other conditions)

end: true

# Written by `chartgate update`. Review its changes; do not edit it.
kind: chartgate snapshot
format: 2
helm: 4
chart: widget-controller
path: charts-under-test/widget-controller
base: {case: default, release: rel, namespace: chartgate-ns}
name: '{release}-widget-controller'

contract:
- default:
  - access of ServiceAccount/{name}:
    - can create,patch events cluster-wide
    - can create,delete,get,list,update,watch deployments.apps cluster-wide
    - can create leases.coordination.k8s.io in {namespace}
    - can get,list,update,watch widgets.example.com cluster-wide
    - can patch widgets/status.example.com cluster-wide
    - can get,update leases.coordination.k8s.io named widget-controller in {namespace}
  - access of ServiceAccount/{name}-migration:
    - can list,update widgets.example.com cluster-wide
  - Certificate/{name}-webhook:
    - uses Secret/{name}-webhook-tls
  - ClusterRole/{name}
  - ClusterRole/{name}-migration:
    - hook pre-install,pre-upgrade
  - ClusterRoleBinding/{name}:
    - field roleRef.kind=ClusterRole
    - field roleRef.name={name}
  - ClusterRoleBinding/{name}-migration:
    - hook pre-install,pre-upgrade
  - CustomResourceDefinition/widgets.example.com:
    - field spec.group=example.com
    - field spec.names.kind=Widget
    - field spec.names.plural=widgets
    - field spec.scope=Namespaced
  - Deployment/{name}:
    - account {name}
    - field spec.selector=app.kubernetes.io/instance={release} app.kubernetes.io/name=widget-controller
    - uses Secret/{name}-webhook-tls
    - container manager:
      - flag --leader-elect=$(ENABLE_LEADER_ELECTION)
      - flag --leader-election-id=widget-controller
      - flag --leader-election-namespace={namespace}
      - flag --log-level=$(LOG_LEVEL)
      - flag --metrics-bind-address=:{metrics.port}
      - flag --webhook-cert-dir=/certs
      - env ENABLE_LEADER_ELECTION={leaderElection.enabled}
      - env LOG_LEVEL={logLevel}
      - env POD_NAMESPACE (from field metadata.namespace)
  - Issuer/{name}-webhook
  - Job/{name}-migration:
    - hook pre-install,pre-upgrade
    - account {name}-migration
    - container migrate:
      - args migrate
      - flag --to=v1
  - Role/{name}-election
  - RoleBinding/{name}-election:
    - field roleRef.name={name}-election
  - Service/{name}-metrics
  - Service/{name}-webhook
  - ServiceAccount/{name}
  - ServiceAccount/{name}-migration:
    - hook pre-install,pre-upgrade
  - ValidatingWebhookConfiguration/{name}-webhook:
    - uses Service/{name}-webhook in {namespace}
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
- when replicaCount=2:
  - new PodDisruptionBudget/{name}
# logLevel
- value logLevel=info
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
  - no access of ServiceAccount/{name}
  - no access of ServiceAccount/{name}-migration
  - no ClusterRole/{name}
  - no ClusterRole/{name}-migration
  - no ClusterRoleBinding/{name}
  - no ClusterRoleBinding/{name}-migration
  - no Role/{name}-election
  - no RoleBinding/{name}-election
# leaderElection
- value leaderElection.enabled=true
- when leaderElection.namespace is set:
  - access of ServiceAccount/{name}:
    - no can create leases.coordination.k8s.io in {namespace}
    - no can get,update leases.coordination.k8s.io named widget-controller in {namespace}
    - can create leases.coordination.k8s.io in {leaderElection.namespace}
    - can get,update leases.coordination.k8s.io named widget-controller in {leaderElection.namespace}
  - Deployment/{name}:
    - container manager:
      - flag --leader-election-namespace={leaderElection.namespace}
  - Role/{name}-election:
    - namespace {leaderElection.namespace}
  - RoleBinding/{name}-election:
    - namespace {leaderElection.namespace}
- when not leaderElection.enabled:
  - access of ServiceAccount/{name}:
    - no can create leases.coordination.k8s.io in {namespace}
    - no can get,update leases.coordination.k8s.io named widget-controller in {namespace}
  - Deployment/{name}:
    - container manager:
      - no flag --leader-election-id
      - no flag --leader-election-namespace
  - no Role/{name}-election
  - no RoleBinding/{name}-election
# webhook
- when not webhook.enabled:
  - no Certificate/{name}-webhook
  - Deployment/{name}:
    - no uses Secret/{name}-webhook-tls
    - container manager:
      - no flag --webhook-cert-dir
  - no Issuer/{name}-webhook
  - no Service/{name}-webhook
  - no ValidatingWebhookConfiguration/{name}-webhook
# metrics
- value metrics.port=8080
- when metrics.serviceMonitor.enabled:
  - new ServiceMonitor/{name}
# migration
- when not migration.enabled:
  - no access of ServiceAccount/{name}-migration
  - no ClusterRole/{name}-migration
  - no ClusterRoleBinding/{name}-migration
  - no Job/{name}-migration
  - no ServiceAccount/{name}-migration
# extraEnv
- when extraEnv is set:
  - Deployment/{name}:
    - container manager:
      - env {extraEnv[]}
# nodeSelector
# tolerations
# resources
# (other conditions)

end: true

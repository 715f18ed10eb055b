# Written by `chartgate update`. Review its changes; do not edit it.
kind: chartgate snapshot
format: 2
helm: 4
chart: widget-controller
path: charts-under-test/widget-controller
base: {case: default, release: rel, namespace: chartgate-ns}

contract:
- default:
  - access of ServiceAccount/{release}-widget-controller:
    - can create,delete,get,list,update,watch deployments.apps cluster-wide
    - can create,patch events cluster-wide
    - can create leases.coordination.k8s.io in {namespace}
    - can get,update leases.coordination.k8s.io named widget-controller in {namespace}
    - can get,list,update,watch widgets.example.com cluster-wide
    - can patch widgets/status.example.com cluster-wide
  - access of ServiceAccount/{release}-widget-controller-migration:
    - can list,update widgets.example.com cluster-wide
  - Certificate/{release}-widget-controller-webhook:
    - uses Secret/{release}-widget-controller-webhook-tls
  - ClusterRole/{release}-widget-controller
  - ClusterRole/{release}-widget-controller-migration:
    - hook pre-install,pre-upgrade
  - ClusterRoleBinding/{release}-widget-controller:
    - field roleRef.kind=ClusterRole
    - field roleRef.name={release}-widget-controller
  - ClusterRoleBinding/{release}-widget-controller-migration:
    - hook pre-install,pre-upgrade
  - CustomResourceDefinition/widgets.example.com:
    - field spec.group=example.com
    - field spec.names.kind=Widget
    - field spec.names.plural=widgets
    - field spec.scope=Namespaced
  - Deployment/{release}-widget-controller:
    - account {release}-widget-controller
    - field spec.selector=app.kubernetes.io/instance={release} app.kubernetes.io/name=widget-controller
    - uses Secret/{release}-widget-controller-webhook-tls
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
  - Issuer/{release}-widget-controller-webhook
  - Job/{release}-widget-controller-migration:
    - hook pre-install,pre-upgrade
    - account {release}-widget-controller-migration
    - container migrate:
      - args migrate
      - flag --to=v1
  - Role/{release}-widget-controller-election
  - RoleBinding/{release}-widget-controller-election:
    - field roleRef.name={release}-widget-controller-election
  - Service/{release}-widget-controller-metrics
  - Service/{release}-widget-controller-webhook
  - ServiceAccount/{release}-widget-controller
  - ServiceAccount/{release}-widget-controller-migration:
    - hook pre-install,pre-upgrade
  - ValidatingWebhookConfiguration/{release}-widget-controller-webhook:
    - uses Service/{release}-widget-controller-webhook in {namespace}
# nameOverride
- when nameOverride is set:
  - rename {release}-widget-controller to {release}-{nameOverride}
  - Deployment/{release}-widget-controller:
    - field spec.selector=app.kubernetes.io/instance={release} app.kubernetes.io/name={nameOverride}
# fullnameOverride
- when fullnameOverride is set:
  - rename {release}-widget-controller to {fullnameOverride}
# image
# replicaCount
- when replicaCount=2:
  - new PodDisruptionBudget/{release}-widget-controller
# logLevel
- value logLevel=info
# serviceAccount
- when not serviceAccount.create:
  - access of ServiceAccount/{release}-widget-controller:
    - name default
  - Deployment/{release}-widget-controller:
    - account default
  - no ServiceAccount/{release}-widget-controller
- when serviceAccount.name is set:
  - access of ServiceAccount/{release}-widget-controller:
    - name {serviceAccount.name}
  - Deployment/{release}-widget-controller:
    - account {serviceAccount.name}
  - ServiceAccount/{release}-widget-controller:
    - name {serviceAccount.name}
- when not serviceAccount.create and serviceAccount.name is set:
  - access of ServiceAccount/{release}-widget-controller:
    - name {serviceAccount.name}
  - Deployment/{release}-widget-controller:
    - account {serviceAccount.name}
# rbac
- when not rbac.create:
  - no access of ServiceAccount/{release}-widget-controller
  - no access of ServiceAccount/{release}-widget-controller-migration
  - no ClusterRole/{release}-widget-controller
  - no ClusterRole/{release}-widget-controller-migration
  - no ClusterRoleBinding/{release}-widget-controller
  - no ClusterRoleBinding/{release}-widget-controller-migration
  - no Role/{release}-widget-controller-election
  - no RoleBinding/{release}-widget-controller-election
# leaderElection
- value leaderElection.enabled=true
- when leaderElection.namespace is set:
  - access of ServiceAccount/{release}-widget-controller:
    - can create leases.coordination.k8s.io in {leaderElection.namespace}
    - no can create leases.coordination.k8s.io in {namespace}
    - can get,update leases.coordination.k8s.io named widget-controller in {leaderElection.namespace}
    - no can get,update leases.coordination.k8s.io named widget-controller in {namespace}
  - Deployment/{release}-widget-controller:
    - container manager:
      - flag --leader-election-namespace={leaderElection.namespace}
  - Role/{release}-widget-controller-election:
    - namespace {leaderElection.namespace}
  - RoleBinding/{release}-widget-controller-election:
    - namespace {leaderElection.namespace}
- when not leaderElection.enabled:
  - access of ServiceAccount/{release}-widget-controller:
    - no can create leases.coordination.k8s.io in {namespace}
    - no can get,update leases.coordination.k8s.io named widget-controller in {namespace}
  - Deployment/{release}-widget-controller:
    - container manager:
      - no flag --leader-election-id
      - no flag --leader-election-namespace
  - no Role/{release}-widget-controller-election
  - no RoleBinding/{release}-widget-controller-election
# webhook
- when not webhook.enabled:
  - no Certificate/{release}-widget-controller-webhook
  - Deployment/{release}-widget-controller:
    - no uses Secret/{release}-widget-controller-webhook-tls
    - container manager:
      - no flag --webhook-cert-dir
  - no Issuer/{release}-widget-controller-webhook
  - no Service/{release}-widget-controller-webhook
  - no ValidatingWebhookConfiguration/{release}-widget-controller-webhook
# metrics
- value metrics.port=8080
- when metrics.serviceMonitor.enabled:
  - new ServiceMonitor/{release}-widget-controller
# migration
- when not migration.enabled:
  - no access of ServiceAccount/{release}-widget-controller-migration
  - no ClusterRole/{release}-widget-controller-migration
  - no ClusterRoleBinding/{release}-widget-controller-migration
  - no Job/{release}-widget-controller-migration
  - no ServiceAccount/{release}-widget-controller-migration
# extraEnv
- when extraEnv is set:
  - Deployment/{release}-widget-controller:
    - container manager:
      - env {extraEnv[]}
# nodeSelector
# tolerations
# resources
# (other conditions)

end: true

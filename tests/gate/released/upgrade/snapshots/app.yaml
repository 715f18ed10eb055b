# Written by `chartgate update`. Review its changes; do not edit it.
kind: chartgate snapshot
format: 1
helm: 4
chart: app
path: new

permissions:
- ServiceAccount/web in {namespace}:
  - can get,list configmaps in {namespace}
  - can get,list pods in {namespace}

objects:
- CustomResourceDefinition/carts.shop.example:
  - template templates/crd.yaml
- CustomResourceDefinition/orders.shop.example:
  - template crds/orders.yaml
- Deployment/web in {namespace}:
  - template templates/workload.yaml
  - account web
  - container server:
    - flag --cache
    - flag --level=$(LOG_LEVEL)
    - flag --listen=:8080
    - env-from Secret/login
    - env LOG_LEVEL=info
    - env LOG_LEVEL=loud: {when: [ci/loud]}
    - env REGION=north
    - env WORKERS=2
    - env admin (from Secret/login)
- PersistentVolumeClaim/uploads in {namespace}:
  - template templates/state.yaml
- Role/reader in {namespace}:
  - template templates/access.yaml
- RoleBinding/reader in {namespace}:
  - template templates/access.yaml
- Secret/login in {namespace}:
  - template templates/state.yaml
- Service/front in {namespace}:
  - template templates/state.yaml
- ServiceAccount/web in {namespace}:
  - template templates/access.yaml

cases:
- base: {values: default, release: rel, namespace: shop}
- ci/loud: {values: ci/loud, files: [ci/loud-values.yaml]}

end: true

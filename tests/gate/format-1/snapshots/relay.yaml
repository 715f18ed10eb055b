# Written by `chartgate update`. Review its changes; do not edit it.
kind: chartgate snapshot
format: 1
helm: 4
chart: relay
path: chart

permissions:
- ServiceAccount/{release}-relay in {namespace}:
  - role ClusterRole/system:auth-delegator cluster-wide
  - can get,list configmaps cluster-wide: {when: ['scope:all']}
  - can get,list configmaps in {namespace}: {except: ['scope:all']}
  - can update deployments/scale.apps named {release}-relay cluster-wide: {when: ['scope:all']}
  - can update deployments/scale.apps named {release}-relay in {namespace}: {except: ['scope:all']}

objects:
- ClusterRole/{release}-relay:
  - when: ['scope:all']
  - template templates/main.yaml
- ClusterRoleBinding/{release}-relay:
  - when: ['scope:all']
  - template templates/main.yaml
- ClusterRoleBinding/{release}-relay-delegator:
  - template templates/main.yaml
- ConfigMap/{release}-relay in {namespace}:
  - template templates/main.yaml
- Deployment/{release}-relay in {namespace}:
  - template templates/main.yaml
  - account {release}-relay
  - uses Secret/tls
  - container main:
    - command /relay serve
    - flag --trace-endpoint=collector.{namespace}:4317: {when: [tracing.enabled=true]}
    - flag --workers=3
    - env-from ConfigMap/{release}-relay
    - env AGENT=relay/{version}
    - env DB_PASSWORD=<redacted>
    - env KEY (from Secret/tls key tls.key)
    - env POD (from field metadata.name)
    - env REGION=north (from ConfigMap/{release}-relay)
- Job/{release}-relay-migrate in {namespace}:
  - except: [ci/plain]
  - template templates/main.yaml
  - hook post-upgrade
  - account default
  - mounts-token false
  - container migrate:
    - command sh -c
    - |-
        script set -e
        /relay migrate
  - init-container wait:
    - args wait 60
- Role/{release}-relay in {namespace}:
  - except: ['scope:all']
  - template templates/main.yaml
- RoleBinding/{release}-relay in {namespace}:
  - except: ['scope:all']
  - template templates/main.yaml
- ServiceAccount/{release}-relay in {namespace}:
  - template templates/main.yaml

cases:
- base: {values: default, release: rel, namespace: chartgate-ns}
- ci/plain: {values: ci/plain, files: [ci/plain-values.yaml]}
- scope:all: {values: 'scope:all'}
- tracing.enabled=true

end: true

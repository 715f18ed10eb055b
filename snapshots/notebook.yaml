# Written by `chartgate update`. Review its changes; do not edit it.
kind: chartgate snapshot
format: 1
helm: 4
chart: notebook
path: charts-under-test/notebook

permissions: []

objects:
- ConfigMap/{release}-notebook in {namespace}:
  - template templates/config.yaml
  - name sample-d8cb: {when: [fullnameOverride=sample-d8cb]}
  - name {release}-sample-5e33: {when: [nameOverride=sample-5e33]}
- Deployment/{release}-cache in {namespace}:
  - except: [ci/minimal, cache.enabled=false]
  - template charts/cache/templates/store.yaml
  - account default
  - mounts-token false
  - container store:
    - flag --maxmemory=64mb
    - flag --port=6379
- HorizontalPodAutoscaler/{release}-notebook in {namespace}:
  - when: [ci/public, autoscaling.enabled=true]
  - template templates/hpa.yaml
  - name sample-d8cb: {when: [autoscaling.enabled=true + fullnameOverride=sample-d8cb]}
  - name {release}-sample-5e33: {when: [autoscaling.enabled=true + nameOverride=sample-5e33]}
  - uses StatefulSet/sample-d8cb: {when: [autoscaling.enabled=true + fullnameOverride=sample-d8cb]}
  - uses StatefulSet/{release}-notebook: {except: [autoscaling.enabled=true + fullnameOverride=sample-d8cb, autoscaling.enabled=true + nameOverride=sample-5e33]}
  - uses StatefulSet/{release}-sample-5e33: {when: [autoscaling.enabled=true + nameOverride=sample-5e33]}
- Ingress/{release}-notebook in {namespace}:
  - when: [ci/public, ingress.enabled=true]
  - template templates/ingress.yaml
  - name sample-d8cb: {when: [fullnameOverride=sample-d8cb + ingress.enabled=true]}
  - name {release}-sample-5e33: {when: [ingress.enabled=true + nameOverride=sample-5e33]}
  - uses Secret/notebook-example-tls: {except: [ingress.enabled=true]}
  - uses Secret/sample-9205: {when: [ingress.enabled=true + ingress.tlsSecret=sample-9205]}
  - uses Service/sample-d8cb: {when: [fullnameOverride=sample-d8cb + ingress.enabled=true]}
  - uses Service/{release}-notebook: {except: [fullnameOverride=sample-d8cb + ingress.enabled=true, ingress.enabled=true + nameOverride=sample-5e33]}
  - uses Service/{release}-sample-5e33: {when: [ingress.enabled=true + nameOverride=sample-5e33]}
- Pod/{release}-notebook-test in {namespace}:
  - template templates/tests/connection.yaml
  - name sample-d8cb-test: {when: [fullnameOverride=sample-d8cb]}
  - name {release}-sample-5e33-test: {when: [nameOverride=sample-5e33]}
  - hook test
  - account default
  - container check:
    - args ping http://{release}-notebook:80/healthz
    - args ping http://sample-d8cb:80/healthz: {when: [fullnameOverride=sample-d8cb]}
    - args ping http://{release}-sample-5e33:80/healthz: {when: [nameOverride=sample-5e33]}
- Secret/{release}-notebook in {namespace}:
  - except: [ci/public, auth.existingSecret=sample-8b93]
  - template templates/secret.yaml
  - name sample-d8cb: {when: [fullnameOverride=sample-d8cb]}
  - name {release}-sample-5e33: {when: [nameOverride=sample-5e33]}
- Service/{release}-cache in {namespace}:
  - except: [ci/minimal, cache.enabled=false]
  - template charts/cache/templates/store.yaml
- Service/{release}-notebook in {namespace}:
  - template templates/services.yaml
  - name sample-d8cb: {when: [fullnameOverride=sample-d8cb]}
  - name {release}-sample-5e33: {when: [nameOverride=sample-5e33]}
- Service/{release}-notebook-peers in {namespace}:
  - template templates/services.yaml
  - name sample-d8cb-peers: {when: [fullnameOverride=sample-d8cb]}
  - name {release}-sample-5e33-peers: {when: [nameOverride=sample-5e33]}
- ServiceAccount/{release}-notebook in {namespace}:
  - except: [serviceAccount.create=false]
  - template templates/serviceaccount.yaml
  - name sample-d8cb: {when: [fullnameOverride=sample-d8cb]}
  - name {release}-sample-5e33: {when: [nameOverride=sample-5e33]}
  - name sample-3e9a: {when: [serviceAccount.name=sample-3e9a]}
- StatefulSet/{release}-notebook in {namespace}:
  - template templates/statefulset.yaml
  - name sample-d8cb: {when: [fullnameOverride=sample-d8cb]}
  - name {release}-sample-5e33: {when: [nameOverride=sample-5e33]}
  - account {release}-notebook
  - account sample-d8cb: {when: [fullnameOverride=sample-d8cb]}
  - account {release}-sample-5e33: {when: [nameOverride=sample-5e33]}
  - account default: {when: [serviceAccount.create=false]}
  - account sample-3e9a: {when: [serviceAccount.name=sample-3e9a]}
  - mounts-token false
  - uses Service/sample-d8cb-peers: {when: [fullnameOverride=sample-d8cb]}
  - uses Service/{release}-notebook-peers: {except: [fullnameOverride=sample-d8cb, nameOverride=sample-5e33]}
  - uses Service/{release}-sample-5e33-peers: {when: [nameOverride=sample-5e33]}
  - container notebook:
    - args serve
    - flag --advertise=$(PEER_ADDRESS)
    - flag --log-format=$(LOG_FORMAT)
    - env-from ConfigMap/sample-d8cb: {when: [fullnameOverride=sample-d8cb]}
    - env-from ConfigMap/{release}-notebook: {except: [fullnameOverride=sample-d8cb, nameOverride=sample-5e33]}
    - env-from ConfigMap/{release}-sample-5e33: {when: [nameOverride=sample-5e33]}
    - env ADMIN_PASSWORD (from Secret/{release}-notebook key admin-password)
    - env ADMIN_PASSWORD (from Secret/notebook-admin key admin-password): {when: [ci/public]}
    - env ADMIN_PASSWORD (from Secret/sample-8b93 key admin-password): {when: [auth.existingSecret=sample-8b93]}
    - env ADMIN_PASSWORD (from Secret/sample-d8cb key admin-password): {when: [fullnameOverride=sample-d8cb]}
    - env ADMIN_PASSWORD (from Secret/{release}-sample-5e33 key admin-password): {when: [nameOverride=sample-5e33]}
    - env CACHE_ADDRESS={release}-cache.{namespace}.svc:6379 (from ConfigMap/{release}-notebook): {except: [ci/minimal, cache.enabled=false]}
    - env CACHE_ADDRESS={release}-cache.{namespace}.svc:6379 (from ConfigMap/sample-d8cb): {when: [fullnameOverride=sample-d8cb]}
    - env CACHE_ADDRESS={release}-cache.{namespace}.svc:6379 (from ConfigMap/{release}-sample-5e33): {when: [nameOverride=sample-5e33]}
    - env LOG_FORMAT=text (from ConfigMap/{release}-notebook)
    - env LOG_FORMAT=json (from ConfigMap/{release}-notebook): {when: [config.logFormat=json]}
    - env LOG_FORMAT=text (from ConfigMap/sample-d8cb): {when: [fullnameOverride=sample-d8cb]}
    - env LOG_FORMAT=text (from ConfigMap/{release}-sample-5e33): {when: [nameOverride=sample-5e33]}
    - env MAX_UPLOAD_BYTES=10485760 (from ConfigMap/{release}-notebook)
    - env MAX_UPLOAD_BYTES=10485760 (from ConfigMap/sample-d8cb): {when: [fullnameOverride=sample-d8cb]}
    - env MAX_UPLOAD_BYTES=10485760 (from ConfigMap/{release}-sample-5e33): {when: [nameOverride=sample-5e33]}
    - env PEER_ADDRESS=$(POD_NAME).{release}-notebook-peers:8080
    - env PEER_ADDRESS=$(POD_NAME).sample-d8cb-peers:8080: {when: [fullnameOverride=sample-d8cb]}
    - env PEER_ADDRESS=$(POD_NAME).{release}-sample-5e33-peers:8080: {when: [nameOverride=sample-5e33]}
    - env POD_NAME (from field metadata.name)
  - init-container prepare:
    - command sh -ec
    - script mkdir -p /data/pages && echo "prepared on $(date)"

cases:
- base: {values: default, release: rel, namespace: chartgate-ns}
- ci/minimal: {values: ci/minimal, files: [ci/minimal-values.yaml]}
- ci/public: {values: ci/public, files: [ci/public-values.yaml]}
- auth.existingSecret=sample-8b93
- autoscaling.enabled=true
- cache.enabled=false
- config.logFormat=json
- fullnameOverride=sample-d8cb
- ingress.enabled=true
- nameOverride=sample-5e33
- serviceAccount.create=false
- serviceAccount.name=sample-3e9a
- autoscaling.enabled=true + fullnameOverride=sample-d8cb
- autoscaling.enabled=true + nameOverride=sample-5e33
- fullnameOverride=sample-d8cb + ingress.enabled=true
- ingress.enabled=true + ingress.tlsSecret=sample-9205
- ingress.enabled=true + nameOverride=sample-5e33

end: true

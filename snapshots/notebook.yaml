# Written by `chartgate update`. Review its changes; do not edit it.
kind: chartgate snapshot
format: 2
helm: 4
chart: notebook
path: charts-under-test/notebook
base: {case: default, release: rel, namespace: chartgate-ns}

contract:
- default:
  - ConfigMap/{release}-notebook
  - Deployment/{release}-cache:
    - account default
    - mounts-token false
    - field spec.selector=app.kubernetes.io/instance={release} app.kubernetes.io/name=cache
    - container store:
      - flag --maxmemory={cache.maxMemory}
      - flag --port={cache.port}
  - Pod/{release}-notebook-test:
    - hook test
    - account default
    - container check:
      - args ping http://{release}-notebook:{service.port}/healthz
  - Secret/{release}-notebook
  - Service/{release}-cache
  - Service/{release}-notebook
  - Service/{release}-notebook-peers:
    - field spec.clusterIP=None
  - ServiceAccount/{release}-notebook
  - StatefulSet/{release}-notebook:
    - account {release}-notebook
    - mounts-token false
    - field spec.selector=app.kubernetes.io/instance={release} app.kubernetes.io/name=notebook
    - field spec.serviceName={release}-notebook-peers
    - field spec.volumeClaimTemplates=metadata.name=data spec.accessModes=ReadWriteOnce spec.resources.requests.storage=1073741824.0
    - uses Service/{release}-notebook-peers
    - container notebook:
      - args serve
      - flag --advertise=$(PEER_ADDRESS)
      - flag --log-format=$(LOG_FORMAT)
      - env-from ConfigMap/{release}-notebook
      - env ADMIN_PASSWORD (from Secret/{release}-notebook key admin-password)
      - env CACHE_ADDRESS={release}-cache.{namespace}.svc:{cache.port} (from ConfigMap/{release}-notebook)
      - env LOG_FORMAT={config.logFormat} (from ConfigMap/{release}-notebook)
      - env MAX_UPLOAD_BYTES={config.maxUploadBytes} (from ConfigMap/{release}-notebook)
      - env PEER_ADDRESS=$(POD_NAME).{release}-notebook-peers:8080
      - env POD_NAME (from field metadata.name)
    - init-container prepare:
      - command sh -ec
      - script mkdir -p /data/pages && echo "prepared on $(date)"
# nameOverride
- when nameOverride is set:
  - rename {release}-notebook to {release}-{nameOverride}
  - StatefulSet/{release}-notebook:
    - field spec.selector=app.kubernetes.io/instance={release} app.kubernetes.io/name={nameOverride}
# fullnameOverride
- when fullnameOverride is set:
  - rename {release}-notebook to {fullnameOverride}
# image
# replicaCount
# serviceAccount
- when not serviceAccount.create:
  - no ServiceAccount/{release}-notebook
  - StatefulSet/{release}-notebook:
    - account default
- when serviceAccount.name is set:
  - ServiceAccount/{release}-notebook:
    - name {serviceAccount.name}
  - StatefulSet/{release}-notebook:
    - account {serviceAccount.name}
- when not serviceAccount.create and serviceAccount.name is set:
  - StatefulSet/{release}-notebook:
    - account {serviceAccount.name}
# config
- value config.logFormat=text
- value config.maxUploadBytes=10485760
# auth
- when auth.existingSecret is set:
  - no Secret/{release}-notebook
  - StatefulSet/{release}-notebook:
    - container notebook:
      - env ADMIN_PASSWORD (from Secret/{auth.existingSecret} key admin-password)
# persistence
- when not persistence.enabled:
  - StatefulSet/{release}-notebook:
    - no field spec.volumeClaimTemplates
- when persistence.storageClass is set:
  - StatefulSet/{release}-notebook:
    - field spec.volumeClaimTemplates=metadata.name=data spec.accessModes=ReadWriteOnce spec.resources.requests.storage=1073741824.0 spec.storageClassName={persistence.storageClass}
# service
- value service.port=80
# ingress
- when ingress.enabled:
  - new Ingress/{release}-notebook:
    - uses Service/{release}-notebook
- when ingress.enabled and ingress.tlsSecret is set:
  - Ingress/{release}-notebook:
    - uses Secret/{ingress.tlsSecret}
# autoscaling
- when autoscaling.enabled:
  - new HorizontalPodAutoscaler/{release}-notebook:
    - uses StatefulSet/{release}-notebook
# podAnnotations
# cache
- value cache.maxMemory=64mb
- value cache.port=6379
- when not cache.enabled:
  - no Deployment/{release}-cache
  - no Service/{release}-cache
  - StatefulSet/{release}-notebook:
    - container notebook:
      - no env CACHE_ADDRESS
# (other conditions)

end: true

# Written by `chartgate update`. Review its changes; do not edit it.
kind: chartgate snapshot
format: 2
helm: 4
chart: notebook
path: charts-under-test/notebook
base: {case: default, release: rel, namespace: chartgate-ns}
name: '{release}-notebook'

contract:
- default:
  - ConfigMap/{name}
  - Deployment/{release}-cache:
    - account default
    - mounts-token false
    - field spec.selector=app.kubernetes.io/instance={release} app.kubernetes.io/name=cache
    - container store:
      - flag --maxmemory={cache.maxMemory}
      - flag --port={cache.port}
  - Pod/{name}-test:
    - hook test
    - account default
    - container check:
      - args ping http://{name}:{service.port}/healthz
  - Secret/{name}
  - Service/{release}-cache
  - Service/{name}
  - Service/{name}-peers:
    - field spec.clusterIP=None
  - ServiceAccount/{name}
  - StatefulSet/{name}:
    - account {name}
    - mounts-token false
    - field spec.selector=app.kubernetes.io/instance={release} app.kubernetes.io/name=notebook
    - field spec.serviceName={name}-peers
    - field spec.volumeClaimTemplates=metadata.name=data spec.accessModes=ReadWriteOnce spec.resources.requests.storage=1073741824.0
    - uses Service/{name}-peers
    - container notebook:
      - args serve
      - flag --advertise=$(PEER_ADDRESS)
      - flag --log-format=$(LOG_FORMAT)
      - env-from ConfigMap/{name}
      - env ADMIN_PASSWORD (from Secret/{name} key admin-password)
      - env CACHE_ADDRESS={release}-cache.{namespace}.svc:{cache.port} (from ConfigMap/{name})
      - env LOG_FORMAT={config.logFormat} (from ConfigMap/{name})
      - env MAX_UPLOAD_BYTES={config.maxUploadBytes} (from ConfigMap/{name})
      - env PEER_ADDRESS=$(POD_NAME).{name}-peers:8080
      - env POD_NAME (from field metadata.name)
    - init-container prepare:
      - command sh -ec
      - script mkdir -p /data/pages && echo "prepared on $(date)"
# nameOverride
- when nameOverride is set:
  - rename {name} to {release}-{nameOverride}
  - StatefulSet/{name}:
    - field spec.selector=app.kubernetes.io/instance={release} app.kubernetes.io/name={nameOverride}
# fullnameOverride
- when fullnameOverride is set:
  - rename {name} to {fullnameOverride}
# image
# replicaCount
# serviceAccount
- when not serviceAccount.create:
  - no ServiceAccount/{name}
  - StatefulSet/{name}:
    - account default
- when serviceAccount.name is set:
  - ServiceAccount/{name}:
    - name {serviceAccount.name}
  - StatefulSet/{name}:
    - account {serviceAccount.name}
- when not serviceAccount.create and serviceAccount.name is set:
  - StatefulSet/{name}:
    - account {serviceAccount.name}
# config
- value config.logFormat=text
- value config.maxUploadBytes=10485760
# auth
- when auth.existingSecret is set:
  - no Secret/{name}
  - StatefulSet/{name}:
    - container notebook:
      - env ADMIN_PASSWORD (from Secret/{auth.existingSecret} key admin-password)
# persistence
- when not persistence.enabled:
  - StatefulSet/{name}:
    - no field spec.volumeClaimTemplates
- when persistence.storageClass is set:
  - StatefulSet/{name}:
    - field spec.volumeClaimTemplates=metadata.name=data spec.accessModes=ReadWriteOnce spec.resources.requests.storage=1073741824.0 spec.storageClassName={persistence.storageClass}
# service
- value service.port=80
# ingress
- when ingress.enabled:
  - new Ingress/{name}:
    - uses Service/{name}
- when ingress.enabled and ingress.tlsSecret is set:
  - Ingress/{name}:
    - uses Secret/{ingress.tlsSecret}
# autoscaling
- when autoscaling.enabled:
  - new HorizontalPodAutoscaler/{name}:
    - uses StatefulSet/{name}
# podAnnotations
# cache
- value cache.maxMemory=64mb
- value cache.port=6379
- when not cache.enabled:
  - no Deployment/{release}-cache
  - no Service/{release}-cache
  - StatefulSet/{name}:
    - container notebook:
      - no env CACHE_ADDRESS
# (other conditions)

end: true

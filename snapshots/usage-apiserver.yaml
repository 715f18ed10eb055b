# Written by `chartgate update`. Review its changes; do not edit it.
kind: chartgate snapshot
format: 1
helm: 4
chart: usage-apiserver
path: charts-under-test/usage-apiserver

permissions:
- ClusterRole/{release}-usage-apiserver-view:
  - except: [rbac.create=false]
  - name sample-d8cb-view: {when: [fullnameOverride=sample-d8cb]}
  - name {release}-sample-5e33-view: {when: [nameOverride=sample-5e33]}
  - can get,list nodes.usage.example.com cluster-wide
  - can get,list pods.usage.example.com cluster-wide
- ServiceAccount/{release}-usage-apiserver in {namespace}:
  - except: [rbac.create=false]
  - name sample-d8cb: {when: [fullnameOverride=sample-d8cb]}
  - name {release}-sample-5e33: {when: [nameOverride=sample-5e33]}
  - name default: {when: [serviceAccount.create=false]}
  - name sample-3e9a: {when: [serviceAccount.name=sample-3e9a]}
  - role ClusterRole/system:auth-delegator cluster-wide
  - role Role/extension-apiserver-authentication-reader in kube-system
  - can get,list,watch namespaces cluster-wide
  - can get,list,watch nodes cluster-wide
  - can get nodes/metrics cluster-wide
  - can get,list,watch pods cluster-wide

objects:
- APIService/v1beta1.usage.example.com:
  - template templates/apiservice.yaml
  - uses Service/sample-d8cb in {namespace}: {when: [fullnameOverride=sample-d8cb]}
  - uses Service/{release}-sample-5e33 in {namespace}: {when: [nameOverride=sample-5e33]}
  - uses Service/{release}-usage-apiserver in {namespace}: {except: [fullnameOverride=sample-d8cb, nameOverride=sample-5e33]}
- ClusterRole/{release}-usage-apiserver:
  - except: [rbac.create=false]
  - template templates/rbac.yaml
  - name sample-d8cb: {when: [fullnameOverride=sample-d8cb]}
  - name {release}-sample-5e33: {when: [nameOverride=sample-5e33]}
- ClusterRole/{release}-usage-apiserver-view:
  - except: [rbac.create=false]
  - template templates/rbac.yaml
  - name sample-d8cb-view: {when: [fullnameOverride=sample-d8cb]}
  - name {release}-sample-5e33-view: {when: [nameOverride=sample-5e33]}
  - aggregates rbac.authorization.k8s.io/aggregate-to-view
- ClusterRoleBinding/{release}-usage-apiserver:
  - except: [rbac.create=false]
  - template templates/rbac.yaml
  - name sample-d8cb: {when: [fullnameOverride=sample-d8cb]}
  - name {release}-sample-5e33: {when: [nameOverride=sample-5e33]}
- ClusterRoleBinding/{release}-usage-apiserver:auth-delegator:
  - except: [rbac.create=false]
  - template templates/rbac.yaml
  - name sample-d8cb:auth-delegator: {when: [fullnameOverride=sample-d8cb]}
  - name {release}-sample-5e33:auth-delegator: {when: [nameOverride=sample-5e33]}
- Deployment/{release}-usage-apiserver in {namespace}:
  - template templates/deployment.yaml
  - name sample-d8cb: {when: [fullnameOverride=sample-d8cb]}
  - name {release}-sample-5e33: {when: [nameOverride=sample-5e33]}
  - account {release}-usage-apiserver
  - account sample-d8cb: {when: [fullnameOverride=sample-d8cb]}
  - account {release}-sample-5e33: {when: [nameOverride=sample-5e33]}
  - account default: {when: [serviceAccount.create=false]}
  - account sample-3e9a: {when: [serviceAccount.name=sample-3e9a]}
  - uses PriorityClass/sample-5474: {when: [priorityClassName=sample-5474]}
  - uses PriorityClass/system-cluster-critical: {except: [priorityClassName=sample-5474]}
  - uses Secret/sample-d8cb-tls: {when: [fullnameOverride=sample-d8cb]}
  - uses Secret/sample-f276: {when: [tls.existingSecret=sample-f276]}
  - uses Secret/{release}-sample-5e33-tls: {when: [nameOverride=sample-5e33]}
  - uses Secret/{release}-usage-apiserver-tls: {except: [fullnameOverride=sample-d8cb, nameOverride=sample-5e33, tls.existingSecret=sample-f276]}
  - container apiserver:
    - flag --resolution=15s
    - flag --sample-54b9=1: {when: [extraArgs=list-fb2dce]}
    - flag --sample-9f86=1: {when: [extraArgs=list-a7b156]}
    - flag --secure-port=10250
    - flag --tls-cert-file=/tls/tls.crt
    - flag --tls-private-key-file=/tls/tls.key
- NetworkPolicy/{release}-usage-apiserver in {namespace}:
  - when: [networkPolicy.enabled=true]
  - template templates/networkpolicy.yaml
  - name sample-d8cb: {when: [fullnameOverride=sample-d8cb + networkPolicy.enabled=true]}
  - name {release}-sample-5e33: {when: [nameOverride=sample-5e33 + networkPolicy.enabled=true]}
- RoleBinding/{release}-usage-apiserver-auth-reader in kube-system:
  - except: [rbac.create=false]
  - template templates/rbac.yaml
  - name sample-d8cb-auth-reader: {when: [fullnameOverride=sample-d8cb]}
  - name {release}-sample-5e33-auth-reader: {when: [nameOverride=sample-5e33]}
- Secret/{release}-usage-apiserver-tls in {namespace}:
  - except: [tls.existingSecret=sample-f276]
  - template templates/apiservice.yaml
  - name sample-d8cb-tls: {when: [fullnameOverride=sample-d8cb]}
  - name {release}-sample-5e33-tls: {when: [nameOverride=sample-5e33]}
- Service/{release}-usage-apiserver in {namespace}:
  - template templates/service.yaml
  - name sample-d8cb: {when: [fullnameOverride=sample-d8cb]}
  - name {release}-sample-5e33: {when: [nameOverride=sample-5e33]}
- ServiceAccount/{release}-usage-apiserver in {namespace}:
  - except: [serviceAccount.create=false]
  - template templates/serviceaccount.yaml
  - name sample-d8cb: {when: [fullnameOverride=sample-d8cb]}
  - name {release}-sample-5e33: {when: [nameOverride=sample-5e33]}
  - name sample-3e9a: {when: [serviceAccount.name=sample-3e9a]}

cases:
- base: {values: default, release: rel, namespace: chartgate-ns}
- extraArgs=list-fb2dce: {set: ['extraArgs=["--sample-54b9=1"]']}
- extraArgs=list-a7b156: {set: ['extraArgs=["--sample-9f86=1"]']}
- fullnameOverride=sample-d8cb
- nameOverride=sample-5e33
- networkPolicy.enabled=true
- priorityClassName=sample-5474
- rbac.create=false
- serviceAccount.create=false
- serviceAccount.name=sample-3e9a
- tls.existingSecret=sample-f276
- fullnameOverride=sample-d8cb + networkPolicy.enabled=true
- nameOverride=sample-5e33 + networkPolicy.enabled=true

end: true

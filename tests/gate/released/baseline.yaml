# Findings that were there before the gate. They are counted, but only new ones fail.
# Delete an entry once it is mended. `chartgate init --baseline` writes this file again.
findings:
- chart: app
  rule: aggregated-api-access
  severity: error
  object: Deployment/ash-rel
  message: Deployment/ash-rel serves APIService/v1.metrics.example.com, but ServiceAccount "ash-rel" is not bound to extension-apiserver-authentication-reader and cannot get configmaps named extension-apiserver-authentication in namespace kube-system
  fingerprint: e25867a960f5ead6
- chart: app
  rule: annotation-reference
  severity: error
  object: ValidatingWebhookConfiguration/birch
  message: cert-manager.io/inject-ca-from names the Certificate default/serving-tls, but the chart renders only serving, orchid
  fingerprint: 834de7186cbd49df
- chart: app
  rule: bare-pod-account
  severity: warning
  object: Pod/cedar-rel-probe
  message: Pod/cedar-rel-probe is a bare Pod that is applied together with ServiceAccount/cedar-rel
  fingerprint: 239db00b8a97753e
- chart: app
  rule: boolean-flag-value
  severity: error
  object: Pod/dahlia
  message: --zap-devel is a boolean flag, but $(DEVELOPMENT), which is "false", follows it as a separate argument
  fingerprint: 32bd7675ebc2a6a0
- chart: app
  rule: boolean-flag-value
  severity: warning
  object: Pod/dahlia
  message: --enable-cache looks like a boolean flag, but "false" follows it as a separate argument
  fingerprint: 518c960ccf647765
- chart: app
  rule: boolean-flag-value
  severity: error
  object: Pod/dahlia
  message: --logtostderr is a boolean flag, but its value is "yes"
  fingerprint: ef737ab52eceec31
- chart: app
  rule: cluster-resource-in-role
  severity: warning
  object: Role/elm-rel
  message: 'Role/elm-rel cannot grant what is cluster-scoped: nodes'
  fingerprint: 8211b514f054d421
- chart: app
  rule: controller-accounts-unbound
  severity: error
  object: Deployment/fern-rel
  message: --use-service-account-credentials makes Deployment/fern-rel act as ServiceAccounts in kube-system, but the chart binds only "fern-rel" in namespace default
  fingerprint: 34a4cc8d5bd2b3b9
- chart: app
  rule: create-with-resource-names
  severity: warning
  object: Role/gorse-rel
  message: Role/gorse-rel allows create on configmaps only under `resourceNames`
  fingerprint: 840a127e7ff76025
- chart: app
  rule: duplicate-entry
  severity: error
  object: Pod/hazel
  message: containers[app].env has name LEVEL twice
  fingerprint: 2d818391014cda38
- chart: app
  rule: duplicate-entry
  severity: error
  object: Pod/hazel
  message: containers[app].ports has containerPort 80/TCP twice
  fingerprint: 30caef07a8c09cbf
- chart: app
  rule: duplicate-entry
  severity: error
  object: Pod/hazel
  message: containers[app].ports has name http twice
  fingerprint: f9f77b30b3556d52
- chart: app
  rule: duplicate-flag
  severity: warning
  object: Deployment/iris
  message: container "app" gets --log-level twice, with different values
  fingerprint: 6961ff8df844f4c9
- chart: app
  rule: duplicate-flag
  severity: warning
  object: Deployment/iris
  message: container "app" gets --peer twice
  fingerprint: b13d0031a5755668
- chart: app
  rule: duplicate-key
  severity: error
  object: Pod/juniper
  message: spec.containers[0] has the key env twice, and the second drops REGION
  fingerprint: 0e2f13d67347a483
- chart: app
  rule: duplicate-key
  severity: warning
  object: Pod/juniper
  message: spec.containers[0] has the key resources twice
  fingerprint: bb9053797bc32822
- chart: app
  rule: duplicate-object
  severity: error
  object: ConfigMap/queue
  message: ConfigMap/queue is rendered twice
  fingerprint: bf56d31c433ed486
- chart: app
  rule: expected-failure
  severity: error
  message: case refused has to fail with "debug", but it renders
  fingerprint: f3acecf3b3d022e8
- chart: app
  rule: falsy-value-lost
  severity: warning
  object: Pod/larch
  message: extraArgs.refresh is 0, but --refresh is passed without a value
  fingerprint: 5f42c12185ffb929
- chart: app
  rule: falsy-value-lost
  severity: warning
  object: Pod/larch
  message: automountServiceAccountToken is false, but automountServiceAccountToken is rendered as null
  fingerprint: f9c638e88f0bf2ac
- chart: app
  rule: fixed-namespace
  severity: error
  object: Deployment/maple-rel
  message: POD_NAMESPACE stays kube-system when Deployment/maple-rel runs in namespace default
  fingerprint: 5084ca4e98066fea
- chart: app
  rule: fixed-namespace
  severity: warning
  object: ConfigMap/maple-rel
  message: ConfigMap/maple-rel stays in namespace kube-system when the release is in default
  fingerprint: 6002cc24f6f50a32
- chart: app
  rule: fixed-service-address
  severity: error
  object: Deployment/nettle-rel
  message: Deployment/nettle-rel uses the address nettle-rel.kube-system, but Service/nettle-rel is in namespace default
  fingerprint: 5896b5fcef640ee2
- chart: app
  rule: fused-arguments
  severity: warning
  object: Pod/oak
  message: --port and --debug are fused into one argument
  fingerprint: 31f4203a5ebfc828
- chart: app
  rule: fused-arguments
  severity: error
  object: Pod/oak
  message: --service and --verbose are fused into one argument
  fingerprint: 627ce7c656e7d412
- chart: app
  rule: fused-arguments
  severity: error
  object: Pod/whole
  message: command has the program and its flags in one item
  fingerprint: 6dd4b5def5fb9e7e
- chart: app
  rule: fused-arguments
  severity: warning
  object: Pod/oak
  message: --log-level and its value are one argument, with a space between them
  fingerprint: c73e096e37fbca07
- chart: app
  rule: hook-order
  severity: error
  object: Job/poppy-rel-migrate
  message: the pre-install hook Job/poppy-rel-migrate needs ServiceAccount/poppy-rel, which is no hook, so helm creates it only afterwards
  fingerprint: 10d1732ed5a84e97
- chart: app
  rule: ineffective-rbac-rule
  severity: warning
  object: Role/quince-rel
  message: Role/quince-rel names deployments under the groups [""], but the server has deployments in "apps"
  fingerprint: adba68e565b9cd5b
- chart: app
  rule: invalid-embedded-config
  severity: warning
  object: ConfigMap/rowan
  message: 'app.yaml is not valid YAML at its line 1: mapping values are not allowed in this context'
  fingerprint: 67f24aa90172e813
- chart: app
  rule: invalid-embedded-config
  severity: warning
  object: ConfigMap/rowan
  message: peers.yml has the key peers twice
  fingerprint: 6ea503806df53d1e
- chart: app
  rule: invalid-embedded-config
  severity: warning
  object: ConfigMap/rowan
  message: 'flags.json is not valid JSON: key must be a string at line 1 column 15'
  fingerprint: bfc0e4a039a19f00
- chart: app
  rule: invalid-field-value
  severity: error
  object: Deployment/recreated
  message: containers[app].ports[0] has a hostPort other than its containerPort, but the pod is on the host's network
  fingerprint: 084703a9c03499d4
- chart: app
  rule: invalid-field-value
  severity: error
  object: Pod/sage
  message: containers[app].imagePullPolicy cannot be "always"
  fingerprint: 0bbc1dac573c0ba0
- chart: app
  rule: invalid-field-value
  severity: error
  object: Service/sage
  message: spec.ports[0] has a nodePort, but the Service is of type ClusterIP
  fingerprint: 1e660a1c84306931
- chart: app
  rule: invalid-field-value
  severity: error
  object: Service/local
  message: spec has externalTrafficPolicy, which type ClusterIP does not allow
  fingerprint: 3a13782a144f9602
- chart: app
  rule: invalid-field-value
  severity: error
  object: Job/migrate-sage
  message: spec.template.spec has restartPolicy Always, but a Job needs Never or OnFailure
  fingerprint: 4ca19d8b3770b9ea
- chart: app
  rule: invalid-field-value
  severity: error
  object: Pod/sage
  message: containers[app].livenessProbe has no action
  fingerprint: 95a9f78ed044af27
- chart: app
  rule: invalid-field-value
  severity: error
  object: PodDisruptionBudget/limits
  message: spec has both minAvailable and maxUnavailable
  fingerprint: aefd678bd1646914
- chart: app
  rule: invalid-field-value
  severity: error
  object: Service/headless
  message: spec has clusterIP None, which type NodePort does not allow
  fingerprint: cdcb640134010f96
- chart: app
  rule: invalid-field-value
  severity: error
  object: Pod/sage
  message: volumes[data] has both emptyDir and hostPath
  fingerprint: d974b97f786403c0
- chart: app
  rule: invalid-field-value
  severity: error
  object: Service/ranges
  message: spec has loadBalancerSourceRanges, which type ClusterIP does not allow
  fingerprint: de3d620900907c1c
- chart: app
  rule: invalid-field-value
  severity: error
  object: Pod/sage
  message: containers[app].env[NODE] has both value and valueFrom
  fingerprint: de51113f4db46e1e
- chart: app
  rule: invalid-field-value
  severity: error
  object: Deployment/recreated
  message: spec.strategy has rollingUpdate, which type Recreate does not allow
  fingerprint: e7dc6538977ecab5
- chart: app
  rule: invalid-field-value
  severity: error
  object: Pod/sage
  message: containers[app].resources.limits.memory is "1GB", which is no quantity
  fingerprint: fc0eb7f82aba3cbb
- chart: app
  rule: invalid-name
  severity: error
  object: Pod/thyme
  message: containers[app].readinessProbe.tcpSocket.port is "9090", which is a number in quotes, and so no valid port name
  fingerprint: 47ec690250a152ab
- chart: app
  rule: invalid-name
  severity: error
  object: ConfigMap/App_Settings
  message: metadata.labels.chart is "app-1.0.0+build.5", which may not contain '+'
  fingerprint: 527b52f05326a88c
- chart: app
  rule: invalid-name
  severity: error
  object: Pod/thyme
  message: containers[app].ports[prometheus-metrics].name is "prometheus-metrics", which has 18 characters, and at most 15 are allowed
  fingerprint: 843c68c6d5619800
- chart: app
  rule: invalid-name
  severity: error
  object: ConfigMap/App_Settings
  message: a key of data is "conf.d/app", which may not contain '/'
  fingerprint: 84fadc6a99bda888
- chart: app
  rule: invalid-name
  severity: error
  object: ConfigMap/App_Settings
  message: metadata.name is "App_Settings", which may not contain 'A'
  fingerprint: c2cd957e7b672d07
- chart: app
  rule: invalid-secret-data
  severity: error
  object: Secret/ulex
  message: data.password is not base64
  fingerprint: 49fc8ab33a8ef1a8
- chart: app
  rule: leader-election-denied
  severity: error
  object: Deployment/violet-rel
  message: --leader-elect turns leader election on, but ServiceAccount "violet-rel" of Deployment/violet-rel cannot get, update leases.coordination.k8s.io named violet-rel-lock in namespace default
  fingerprint: ec7ad402c8d8e1cc
- chart: app
  rule: literal-quotes
  severity: warning
  object: Pod/willow
  message: the value of env MODE has quotes round it that reach the program
  fingerprint: b4a1fda60bf52270
- chart: app
  rule: literal-quotes
  severity: warning
  object: Pod/willow
  message: the value of --level has quotes round it that reach the program
  fingerprint: e7f1ed1cf0b5475f
- chart: app
  rule: mismatched-port
  severity: warning
  object: Deployment/yarrow
  message: --web.listen-address makes the program listen on 8443, but container "app" declares the port 8080
  fingerprint: 56c201eef89f44a8
- chart: app
  rule: mismatched-port
  severity: warning
  object: Service/yarrow
  message: the Service sends to port 80, but Deployment/yarrow declares 8080
  fingerprint: efdb267574ee3f04
- chart: app
  rule: missing-backend
  severity: error
  object: ValidatingWebhookConfiguration/zinnia
  message: the backend uses port 443 of Service/zinnia, which has only 80
  fingerprint: 0523ffc14cdb5284
- chart: app
  rule: missing-backend
  severity: error
  object: Ingress/zinnia
  message: the backend is Service/zinnia-server, but of Services the chart renders only ash-rel, birch, nettle-rel, sage, headless and 11 more
  fingerprint: efa6bca8bdf35d63
- chart: app
  rule: missing-config-key
  severity: error
  object: Deployment/acorn
  message: env DB_PASSWORD needs the key password of Secret/acorn, which has only db-password, API_TOKEN
  fingerprint: 96ed80179ef65ded
- chart: app
  rule: missing-config-key
  severity: error
  object: Deployment/acorn
  message: env API_TOKEN has the value of API_TOKEN in Secret/acorn where the key belongs
  fingerprint: ed179ec1bd2c62b8
- chart: app
  rule: missing-config-object
  severity: error
  object: Deployment/basil
  message: env DB_PASSWORD refers to Secret/basil-rel-db, but the chart renders it as ulex
  fingerprint: 573cd7fa558761f3
- chart: app
  rule: missing-config-object
  severity: warning
  object: Deployment/basil
  message: env MODE refers to ConfigMap/basil-setings, but the chart renders basil-settings
  fingerprint: c65dffcd360c201a
- chart: app
  rule: missing-field
  severity: warning
  object: Pod/clover
  message: containers[app].envFrom[0].secretRef has an empty name
  fingerprint: 20f6acd0673cf714
- chart: app
  rule: missing-field
  severity: error
  object: Pod/clover
  message: containers[app].ports[http] has no containerPort
  fingerprint: d20e17d534addf85
- chart: app
  rule: missing-mounted-file
  severity: warning
  object: Deployment/daisy
  message: subPath names the file motd.txt, but the volume of ConfigMap/daisy has only app.ini, motd
  fingerprint: 3c4de184dcaddc37
- chart: app
  rule: missing-mounted-file
  severity: warning
  object: Deployment/daisy
  message: --config names the file config.ini, but the volume of ConfigMap/daisy has only app.ini, motd
  fingerprint: bfe190ebf3411433
- chart: app
  rule: missing-role
  severity: error
  object: RoleBinding/endive-rel
  message: RoleBinding/endive-rel refers to Role/endive in namespace default, but the chart renders Role/endive-rel, which nothing binds
  fingerprint: d3ea1b1b85d276f2
- chart: app
  rule: missing-scale-target
  severity: error
  object: HorizontalPodAutoscaler/fennel-rel-fennel
  message: scaleTargetRef names Deployment/fennel, but the chart renders Deployment/fennel-rel-fennel
  fingerprint: aae0ba61198da441
- chart: app
  rule: missing-service-account
  severity: error
  object: Deployment/garlic-rel
  message: Deployment/garlic-rel runs as ServiceAccount "garlic-rel-controller" in namespace default, but the chart creates "bamboo-rel", which nothing uses
  fingerprint: 1db4cdcd3dc7ccca
- chart: app
  rule: missing-service-address
  severity: warning
  object: Deployment/holly
  message: the address is api:8080, but Service/api has only 80
  fingerprint: 7ed270751aa44368
- chart: app
  rule: misspelt-value
  severity: warning
  message: the template reads .Values.maxRetries, but the chart documents server.maxRetries, which nothing reads
  fingerprint: 16118450a9c75982
- chart: app
  rule: misspelt-value
  severity: warning
  message: the template reads .Values.server.logformat, but the chart documents server.logFormat, which nothing reads
  fingerprint: 248ba6ed7110ba64
- chart: app
  rule: misspelt-value
  severity: warning
  message: .Release has no field NameSpace
  fingerprint: ba5e418f027b258d
- chart: app
  rule: mount-without-volume
  severity: error
  object: Pod/jasmine
  message: container "app" mounts the volume config, but the pod has only jasmine-config
  fingerprint: 84245e0b397cf940
- chart: app
  rule: non-string-value
  severity: error
  object: ConfigMap/settings
  message: metadata.labels.tier is a number, but has to be a string
  fingerprint: 31cb992669680c0c
- chart: app
  rule: non-string-value
  severity: error
  object: Pod/kale
  message: containers[app].args[1] is a number, but has to be a string
  fingerprint: 3651d87959371b30
- chart: app
  rule: non-string-value
  severity: error
  object: Pod/indirect
  message: containers[main].env[WORKERS].value is a number, but has to be a string
  fingerprint: 7ab8bf4925c280d6
- chart: app
  rule: non-string-value
  severity: error
  object: Pod/kale
  message: containers[app].env[DEBUG].value is a boolean, but has to be a string
  fingerprint: 882ac22889b251f8
- chart: app
  rule: non-string-value
  severity: error
  object: ConfigMap/settings
  message: data.port is a number, but has to be a string
  fingerprint: e0bc5b317901ebae
- chart: app
  rule: non-string-value
  severity: error
  object: ConfigMap/computed
  message: data.port is a number, but has to be a string
  fingerprint: f3e0694474821048
- chart: app
  rule: refused-rbac
  severity: error
  object: ClusterRoleBinding/lupin-rel
  message: ClusterRoleBinding/lupin-rel has a ServiceAccount subject without a namespace
  fingerprint: a54c8b165f2fd36c
- chart: app
  rule: render-failure
  severity: error
  message: 'the template stops: at <.Values.absent.key>: nil pointer evaluating interface {}.key'
  fingerprint: 9e4ccc384b316006
- chart: app
  rule: selector-matches-nothing
  severity: error
  object: Service/myrtle
  message: 'the selector wants statefulset.kubernetes.io/pod-name=server-0 and matches nothing: the pods of StatefulSet/myrtle have the name myrtle-0'
  fingerprint: 34ffa4ef50f1f4b0
- chart: app
  rule: selector-matches-nothing
  severity: error
  object: ServiceMonitor/metrics
  message: 'the selector wants scrape=true and matches nothing: Service/metrics has no label scrape'
  fingerprint: f059e93fe0a45e93
- chart: app
  rule: selector-misses-own-pods
  severity: error
  object: Deployment/nutmeg
  message: spec.selector wants app=nutmeg, but the pod template has app=frontend
  fingerprint: bac8e71a2bb99a35
- chart: app
  rule: stray-reference
  severity: warning
  object: StatefulSet/orchid
  message: serviceName names Service/orchid-pods, but the chart renders Service/orchid-headless
  fingerprint: 42243153a0497358
- chart: app
  rule: stray-reference
  severity: warning
  object: Certificate/orchid
  message: issuerRef names Issuer/issuer, but the chart renders Issuer/orchid-issuer
  fingerprint: db1ab71456c73d0f
- chart: app
  rule: stray-reference
  severity: warning
  object: StatefulSet/orchid
  message: imagePullSecrets names Secret/registry, but the chart renders Secret/orchid-registry
  fingerprint: e30749d738e1f66e
- chart: app
  rule: template-residue
  severity: warning
  object: Pod/pine
  message: env MAX_BYTES holds `e+06`, the exponent with which Go prints a large number from a values file
  fingerprint: 0daa6181f5aaea57
- chart: app
  rule: template-residue
  severity: warning
  object: ConfigMap/files
  message: app.conf holds `<nil>`, which Go prints for a value that is not set
  fingerprint: 9b69fa90bf64b54e
- chart: app
  rule: template-residue
  severity: error
  object: Pod/pine
  message: flag --url holds `%!s(<nil>)`, which `printf` prints for a value that is missing or of another type
  fingerprint: c671a63990145d18
- chart: app
  rule: template-residue
  severity: error
  object: Pod/pine
  message: flag --owner holds `<nil>`, which Go prints for a value that is not set
  fingerprint: c9222c797acf453e
- chart: app
  rule: template-residue
  severity: warning
  object: Pod/pine
  message: flag --tags holds `map[`, which starts a map in Go's own notation
  fingerprint: da8e00e527772d10
- chart: app
  rule: template-residue
  severity: warning
  object: Pod/pine
  message: env GREETING holds `{{ .Release.`, which starts a template that nothing rendered
  fingerprint: edd7ae4b30901c44
- chart: app
  rule: unbound-role
  severity: warning
  object: Role/radish-rel
  message: nothing binds Role/radish-rel, so Deployment/radish-rel does not have its rights
  fingerprint: 8fb40a0c132db0be
- chart: app
  rule: undefined-env-reference
  severity: error
  object: Pod/spruce
  message: args use $(REGION), but container "app" does not define it
  fingerprint: 22064bae6e198108
- chart: app
  rule: undefined-env-reference
  severity: error
  object: Pod/spruce
  message: env URL uses $(HOST), but container "app" defines it only further down
  fingerprint: 2a48128d356263b6
- chart: app
  rule: undefined-env-reference
  severity: error
  object: Pod/spruce
  message: subPathExpr uses $(POD_NAME), but container "app" does not define it
  fingerprint: 93cc12cbcb7e8f44
- chart: app
  rule: undefined-env-reference
  severity: error
  object: Pod/indirect
  message: args use $(ZONE), but container "main" does not define it
  fingerprint: 96bb9db8d2aecfda
- chart: app
  rule: undefined-env-reference
  severity: warning
  object: Deployment/member
  message: preStop uses $(ID), but the kubelet expands no variable there
  fingerprint: 9cb29818c851399a
- chart: app
  rule: undefined-env-reference
  severity: error
  object: Pod/spruce
  message: args use $(ENABLE_ELECTION), but container "app" defines ENABLED_ELECTION
  fingerprint: a03c711ffda2092a
- chart: app
  rule: undefined-env-reference
  severity: warning
  object: Deployment/member
  message: a flag uses $ZONE as a shell would, but no shell runs it
  fingerprint: ac8201b3720d39a5
- chart: app
  rule: unknown-field
  severity: error
  object: Pod/tulip
  message: containers[app].imagePullPolcy is not a field of Container
  fingerprint: 3efd9d8ebaa7cedc
- chart: app
  rule: unknown-field
  severity: warning
  object: Pod/tulip
  message: containers[app].quantumBudget is not a field of Container in Kubernetes 1.34
  fingerprint: 6ea2785cd16dbf4a
- chart: app
  rule: unknown-field
  severity: error
  object: Pod/tulip
  message: containers[app].runAsUser is not a field of Container
  fingerprint: ddbaae484b60cf86
- chart: app
  rule: unknown-field
  severity: error
  object: Widget/tulip
  message: metadata.team is not a field of ObjectMeta
  fingerprint: e89e4297921911f6
- chart: app
  rule: unknown-field
  severity: error
  object: Pod/tulip
  message: containers[app].nodeSelector is not a field of Container
  fingerprint: e9c4cbff84f1a48f
- chart: app
  rule: unknown-port-name
  severity: error
  object: NetworkPolicy/walnut
  message: port names the port server, but Deployment/walnut has only http
  fingerprint: 16e1ca21c675406a
- chart: app
  rule: unknown-port-name
  severity: error
  object: ServiceMonitor/walnut
  message: port names the port http-metrics, but Service/walnut has only http
  fingerprint: 54f712c0860c5cda
- chart: app
  rule: unknown-port-name
  severity: error
  object: Deployment/walnut
  message: readinessProbe uses the port health, but container "app" has only http
  fingerprint: 7b0e3099a4a9d0d8
- chart: app
  rule: unknown-port-name
  severity: error
  object: Service/walnut
  message: targetPort names the port walnut, but Deployment/walnut has only http
  fingerprint: 8511c00ec4afb3ab
- chart: app
  rule: unknown-port-name
  severity: warning
  object: PodMonitor/walnut
  message: port names the port admin, but Deployment/walnut has only http
  fingerprint: 9c550844b92957aa
- chart: app
  rule: unmet-need
  severity: error
  object: Deployment/aspen-rel
  message: Deployment/aspen-rel must be allowed to get pods named web in namespace apps, but ServiceAccount "aspen-rel" is not
  fingerprint: 119710427a6084cd
- chart: app
  rule: unmet-need
  severity: error
  object: Deployment/aspen-rel
  message: Deployment/aspen-rel must have MODE=slow, but no container has
  fingerprint: 321e04847a20fa09
- chart: app
  rule: unmet-need
  severity: error
  object: Deployment/aspen-rel
  message: Deployment/aspen-rel must be allowed to list secrets cluster-wide, but ServiceAccount "aspen-rel" is not
  fingerprint: 3b8b73b9f359435d
- chart: app
  rule: unmet-need
  severity: error
  message: no workload of any case matches StatefulSet/gone; the nearest is StatefulSet/db
  fingerprint: 3f92930ce162f2d6
- chart: app
  rule: unmet-need
  severity: error
  object: Deployment/aspen-rel
  message: Deployment/aspen-rel cannot get /metrics, which role.yaml asks for
  fingerprint: 45baa31718b09eca
- chart: app
  rule: unmet-need
  severity: error
  object: Deployment/aspen-rel
  message: Deployment/aspen-rel must have --verbose, but no container has
  fingerprint: 4aef3e369307a321
- chart: app
  rule: unmet-need
  severity: error
  object: Deployment/aspen-rel
  message: Deployment/aspen-rel must be allowed to create leases.coordination.k8s.io in namespace default, but ServiceAccount "aspen-rel" is not
  fingerprint: 5196f7a73933cb3f
- chart: app
  rule: unmet-need
  severity: error
  object: Deployment/aspen-rel
  message: Deployment/aspen-rel cannot get deployments.apps cluster-wide, which role.yaml asks for
  fingerprint: 97816476882dd47e
- chart: app
  rule: unmet-need
  severity: error
  object: Role/aspen-rel
  message: Deployment/aspen-rel must never get secrets in namespace default, but Role/aspen-rel allows it through RoleBinding/aspen-rel
  fingerprint: bb1962ef59147ca3
- chart: app
  rule: unmet-need
  severity: error
  object: Deployment/aspen-rel
  message: Deployment/aspen-rel cannot update configmaps named state cluster-wide, which role.yaml asks for
  fingerprint: fea99c77378a244a
- chart: app
  rule: unused-bound-account
  severity: warning
  object: Deployment/bamboo-rel
  message: Deployment/bamboo-rel runs as ServiceAccount "default", which has no rights, while nothing runs as the bound account "bamboo-rel"
  fingerprint: b7caa00268ff2534
- chart: app
  rule: unused-value
  severity: warning
  message: no template reads cache.ttl
  fingerprint: 34d0a50297b77530
- chart: app
  rule: unused-value
  severity: warning
  message: no template reads annotations
  fingerprint: 439138db703cf609
- chart: app
  rule: unused-value
  severity: warning
  message: no template reads debug
  fingerprint: 573d786ad874ff49
- chart: app
  rule: version-in-immutable-field
  severity: error
  object: StatefulSet/db
  message: 'spec.volumeClaimTemplates cannot change, but holds a version: chart=app-1.0.0'
  fingerprint: 1be572f726dd6ec9
- chart: app
  rule: version-in-immutable-field
  severity: warning
  object: Job/migrate-durian
  message: 'the Job''s spec.template cannot change, but holds a version: chart=app-1.0.0'
  fingerprint: 42307287b98a76f6
- chart: app
  rule: version-in-immutable-field
  severity: error
  object: Deployment/durian
  message: 'spec.selector cannot change, but holds a version: version=2.0.0'
  fingerprint: 663d7df71bf90ecb
- chart: app
  rule: wrong-binding-subject
  severity: error
  object: ClusterRoleBinding/lotus-rel
  message: ClusterRoleBinding/lotus-rel binds ServiceAccount "lotus-rel" in namespace operators, but Deployment/lotus-rel runs as that account in namespace default
  fingerprint: ca8107d60fe647f7
- chart: app
  rule: wrong-field-type
  severity: error
  object: Pod/mango
  message: containers[app].ports[0].containerPort is a string, but has to be a whole number
  fingerprint: 69e35691bfe138fe
- chart: app
  rule: wrong-field-type
  severity: error
  object: Pod/mango
  message: containers[app].resources is a list, but has to be a map
  fingerprint: 7201202e488edeab
- chart: app
  rule: wrong-field-type
  severity: error
  object: Pod/mango
  message: containers[app].env is a map, but has to be a list
  fingerprint: d6e86f75d7d99fc4
- chart: app
  rule: wrong-resource-name
  severity: warning
  object: Role/peony
  message: Role/peony limits deployments to the name "peony", but the chart renders Deployment/my-peony
  fingerprint: c3644b12c6e8c1a2

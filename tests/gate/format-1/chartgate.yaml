version: 1
ruleSet: 1
paths: [chart]
exclude: [old-*]
snapshots: snapshots
namespaces: [default, chartgate-ns]
releases: [rel]
kubeVersion: 1.34.0
apiVersions: [example.com/v1]
values: {region: north}
set: [workers=3]
budget: 50
external: [Secret/tls]
severity: {unbound-role: info}
charts:
  relay:
    cases:
      no-region: {values: {region: ""}, namespaces: [default], mustFail: set a region}
    matrix:
      axes:
        scope:
          own: {}
          all: {values: {clusterWide: true}, namespaces: [chartgate-ns]}
      exclude:
        - {scope: own}

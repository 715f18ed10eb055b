# Written by `chartgate update`. Review its changes; do not edit it.
kind: chartgate snapshot
format: 1
helm: 4
chart: retired
path: fresh

permissions: []

objects:
- ConfigMap/fresh in {namespace}:
  - template templates/main.yaml

cases:
- base: {values: default, release: rel, namespace: shop}

end: true

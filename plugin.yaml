# The legacy plugin format, as it is the only one that both Helm 3 and Helm 4 load.
name: chartgate
version: 0.1.0
usage: stop a broken chart before it ships
description: Renders charts over a matrix of values and namespaces, and fails on what would break in a cluster
platformCommand:
  - command: sh
    args: ["${HELM_PLUGIN_DIR}/scripts/helm-plugin"]
platformHooks:
  install:
    - command: sh
      args: ["${HELM_PLUGIN_DIR}/scripts/install", "${HELM_PLUGIN_DIR}/bin"]
  update:
    - command: sh
      args: ["${HELM_PLUGIN_DIR}/scripts/install", "${HELM_PLUGIN_DIR}/bin"]

# The legacy plugin format, with only the keys that every Helm from 3.14 to 4 knows: one unknown key breaks
# `helm plugin list`.
name: chartgate
version: 0.1.0
usage: stop a broken chart before it ships
description: Renders charts over a matrix of values and namespaces, and fails on what would break in a cluster
command: sh $HELM_PLUGIN_DIR/scripts/helm-plugin
hooks:
  install: sh "$HELM_PLUGIN_DIR/scripts/install" "$HELM_PLUGIN_DIR/bin"
  update: sh "$HELM_PLUGIN_DIR/scripts/install" "$HELM_PLUGIN_DIR/bin"

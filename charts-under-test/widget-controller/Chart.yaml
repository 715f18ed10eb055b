apiVersion: v2
name: widget-controller
description: A controller with leader election, an admission webhook, a CRD and an upgrade hook
version: 1.2.0
appVersion: 0.9.1

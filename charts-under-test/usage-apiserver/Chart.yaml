apiVersion: v2
name: usage-apiserver
description: An aggregated API server that reports the resource usage of pods and nodes
version: 0.4.0
appVersion: 2.3.0

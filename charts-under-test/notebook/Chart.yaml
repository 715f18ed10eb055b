apiVersion: v2
name: notebook
description: A stateful web app with an optional cache
version: 3.1.0
appVersion: 5.0.2
dependencies:
  - name: conventions
    version: 1.0.0
    repository: file://../conventions
  - name: keyvalue
    alias: cache
    version: 0.2.0
    condition: cache.enabled

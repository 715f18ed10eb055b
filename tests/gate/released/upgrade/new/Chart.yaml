apiVersion: v2
name: app
version: 1.0.1
appVersion: 3.2.0

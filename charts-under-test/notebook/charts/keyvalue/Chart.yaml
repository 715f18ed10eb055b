apiVersion: v2
name: keyvalue
description: An in-memory store
version: 0.2.0
appVersion: 7.1.0

apiVersion: v2
name: fresh
version: 1.0.0

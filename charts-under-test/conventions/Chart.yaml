apiVersion: v2
name: conventions
description: Names and labels that our charts share
type: library
version: 1.0.0

apiVersion: v2
name: usher
description: Kubernetes admission policy for presets, priority, affinity and ownership
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"

# A class's value cannot be changed later, so these six leave room for more between them.
# Kubernetes reserves the prefix system-, so the class for system daemons is named node-daemon.
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: node-daemon
value: 900000000
description: Agents that every node needs, such as logging and storage drivers.
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: critical-infrastructure
value: 100000000
description: What the services depend on, such as ingress and monitoring.
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: serving
value: 1000000
description: Answers users.
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: interruptible-high
value: 10000
description: Work with a deadline. It can be preempted, and preempts the tiers below.
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: interruptible-low
value: 1000
globalDefault: true
preemptionPolicy: Never
description: Work that can wait. It is the default, and never preempts.
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: best-effort
value: -5
preemptionPolicy: Never
description: Runs on what is left. Above -10, so that the cluster autoscaler still sees it.

apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: tenant-high
value: 20000
description: For tenants on the gold plan.
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: tenant-normal
value: 10000
preemptionPolicy: Never
description: The default of every tenant.
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: tenant-spot
value: 100
preemptionPolicy: Never
description: The first to go.

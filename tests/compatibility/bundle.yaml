apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: serving
value: 100000
description: Answers users. It may preempt batch work.
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: batch
value: 1000
preemptionPolicy: Never
description: Can wait, and never preempts.
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: platform
value: 1000000
description: For the platform team only.
---
apiVersion: settings.k8s.io/v1alpha1
kind: PodPreset
metadata:
  name: database
  namespace: shop
spec:
  selector:
    matchLabels:
      role: frontend
  env:
    - name: DB_HOST
      value: db.shop.svc
    - name: DB_PORT
      value: "5432"
---
apiVersion: usher.dev/v1alpha1
kind: ClusterPodPreset
metadata:
  name: time-zone
spec:
  env:
    - name: TZ
      value: Etc/UTC
---
apiVersion: usher.dev/v1alpha1
kind: Policy
metadata: {name: every-field}
spec:
  priority:
    namespaces:
      - {names: [shop], allowed: [serving, batch], default: batch}
      - {selector: {matchLabels: {plan: gold}}, allowed: [serving]}
    qos:
      - {classes: [serving], allowed: [Guaranteed, Burstable]}
  numericLabels: [{key: tier, max: 9}, {key: example.com/build, max: 999999}]
  cloudstack: {version: "4.19.1", groups: {soft-pro: a, soft-anti: b}}
  protect:
    - {kinds: [PersistentVolumeClaim], ownerKinds: [StatefulSet], selector: {matchLabels: {keep: "true"}}}
  rules: {owner-permission: deny}
  exemptions:
    - {rules: [priority-not-allowed], namespaces: [monitoring], selector: {}, users: [ada], groups: [ops], reason: agents}

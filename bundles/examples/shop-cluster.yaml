# Three nodes that are nearly full, as `usher snapshot` would show them.
apiVersion: v1
kind: Node
metadata:
  name: a
  uid: uid-a
  labels: {kubernetes.io/hostname: a, topology.kubernetes.io/zone: east}
status:
  allocatable: {cpu: "2", memory: 4Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: b
  uid: uid-b
  labels: {kubernetes.io/hostname: b, topology.kubernetes.io/zone: west}
status:
  allocatable: {cpu: "2", memory: 4Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: c
  uid: uid-c
  labels: {kubernetes.io/hostname: c, topology.kubernetes.io/zone: west}
status:
  allocatable: {cpu: "2", memory: 4Gi, pods: 110}
---
apiVersion: v1
kind: Namespace
metadata: {name: shop, uid: uid-shop}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: batch, uid: uid-batch}
value: 1000
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: serving, uid: uid-serving}
value: 100000
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: platform, uid: uid-platform}
value: 1000000
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  uid: uid-web
spec:
  replicas: 3
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      priorityClassName: serving
      containers: [{name: web, image: "example.com/web:1.0", resources: {requests: {cpu: 1200m}}}]
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: web-7d9f
  namespace: shop
  uid: uid-web-7d9f
  ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: uid-web, controller: true, blockOwnerDeletion: true}]
spec:
  replicas: 3
  selector:
    matchLabels: {app: web, pod-template-hash: 7d9f}
  template:
    metadata:
      labels: {app: web, pod-template-hash: 7d9f}
    spec:
      priorityClassName: serving
      containers: [{name: web, image: "example.com/web:1.0", resources: {requests: {cpu: 1200m}}}]
---
apiVersion: v1
kind: Pod
metadata:
  name: web-7d9f-k2x
  namespace: shop
  uid: uid-web-7d9f-k2x
  labels: {app: web, pod-template-hash: 7d9f}
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-7d9f, uid: uid-web-7d9f, controller: true, blockOwnerDeletion: true}]
spec:
  nodeName: a
  priority: 100000
  priorityClassName: serving
  containers: [{name: web, image: "example.com/web:1.0", resources: {requests: {cpu: 1200m}}}]
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: v1
kind: Pod
metadata:
  name: web-7d9f-m8q
  namespace: shop
  uid: uid-web-7d9f-m8q
  labels: {app: web, pod-template-hash: 7d9f}
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-7d9f, uid: uid-web-7d9f, controller: true, blockOwnerDeletion: true}]
spec:
  nodeName: b
  priority: 100000
  priorityClassName: serving
  containers: [{name: web, image: "example.com/web:1.0", resources: {requests: {cpu: 1200m}}}]
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: v1
kind: Pod
metadata:
  name: web-7d9f-t5w
  namespace: shop
  uid: uid-web-7d9f-t5w
  labels: {app: web, pod-template-hash: 7d9f}
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-7d9f, uid: uid-web-7d9f, controller: true, blockOwnerDeletion: true}]
spec:
  nodeName: c
  priority: 100000
  priorityClassName: serving
  containers: [{name: web, image: "example.com/web:1.0", resources: {requests: {cpu: 1200m}}}]
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web, namespace: shop, uid: uid-budget-web}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: web}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: db
  namespace: shop
  uid: uid-db
spec:
  replicas: 1
  selector:
    matchLabels: {app: db}
  template:
    metadata:
      labels: {app: db}
    spec:
      priorityClassName: platform
      containers: [{name: db, image: "example.com/db:1.0", resources: {requests: {cpu: 500m}}}]
---
apiVersion: v1
kind: Pod
metadata:
  name: db-0
  namespace: shop
  uid: uid-db-0
  labels: {app: db}
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, uid: uid-db, controller: true, blockOwnerDeletion: true}]
spec:
  nodeName: c
  priority: 1000000
  priorityClassName: platform
  containers: [{name: db, image: "example.com/db:1.0", resources: {requests: {cpu: 500m}}}]
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: db, namespace: shop, uid: uid-budget-db}
spec:
  minAvailable: 1
  selector:
    matchLabels: {app: db}
---
apiVersion: v1
kind: Pod
metadata:
  name: report
  namespace: shop
  uid: uid-report
  labels: {app: report}
spec:
  priority: 1000
  priorityClassName: batch
  containers: [{name: report, image: "example.com/report:1.0", resources: {requests: {cpu: 950m}}}]
status: {phase: Pending}

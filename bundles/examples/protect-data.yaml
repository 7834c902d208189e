# Part of a cluster, as `usher snapshot` would show it.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, namespace: shop, uid: uid-db}
spec:
  selector:
    matchLabels: {app: db}
  template:
    metadata:
      labels: {app: db}
    spec:
      containers: [{name: db, image: example.com/db:1.0}]
---
apiVersion: v1
kind: Pod
metadata:
  name: db-0
  namespace: shop
  uid: uid-db-0
  labels: {app: db}
  finalizers: [example.com/backup]
  ownerReferences:
    - {apiVersion: apps/v1, kind: StatefulSet, name: db, uid: uid-db, controller: true, blockOwnerDeletion: true}
spec:
  containers: [{name: db, image: example.com/db:1.0}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data-db-0
  namespace: shop
  uid: uid-data
  labels: {keep: "true"}
  ownerReferences:
    - {apiVersion: apps/v1, kind: StatefulSet, name: db, uid: uid-db}

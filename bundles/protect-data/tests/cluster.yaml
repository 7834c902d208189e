# A StatefulSet that owns a protected claim.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, namespace: shop, uid: uid-db}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data-db-0
  namespace: shop
  uid: uid-data
  labels: {keep: "true"}
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, uid: uid-db}]

apiVersion: usher.dev/v1alpha1
kind: Suite
cluster: [cluster.yaml]
cases:
  - name: the cascade would reach the claim
    operation: DELETE
    object: {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db, namespace: shop, uid: uid-db}}
    expect: {allowed: false, rules: [delete-protected]}
  - name: orphaning keeps it
    operation: DELETE
    cascade: Orphan
    object: {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db, namespace: shop, uid: uid-db}}
    expect: {allowed: true, rules: []}
  - name: the namespace holds it
    operation: DELETE
    object: {apiVersion: v1, kind: Namespace, metadata: {name: shop, uid: uid-shop}}
    expect: {allowed: false, rules: [delete-protected]}
  - name: an unlabelled claim can go
    operation: DELETE
    object: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: scratch, namespace: shop}}
    expect: {allowed: true, rules: []}
  - name: a pod is not affected
    namespace: shop
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: []}
  - name: a restored claim has a stale uid
    operation: CREATE
    object:
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: data-db-1
        namespace: shop
        ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, uid: uid-before}]
    expect: {allowed: false, rules: [owner-stale-uid]}

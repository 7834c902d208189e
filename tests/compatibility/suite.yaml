apiVersion: usher.dev/v1alpha1
kind: Suite
bundle: [bundle.yaml]
cluster: [snapshot.json]
cases:
  - name: a protected cascade
    operation: DELETE
    cascade: Foreground
    phase: validate
    namespace: shop
    complete: true
    user: {username: ada, groups: [ops]}
    object: {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db, uid: uid-db}}
    expect: {allowed: false, rules: [delete-protected], exempted: []}

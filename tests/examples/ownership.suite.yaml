# A failing and a passing example of each rule.
apiVersion: usher.dev/v1alpha1
kind: Suite
bundle: []
cases:
  - name: owner-invalid fails
    cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, uid: uid-a}}]
    object: {apiVersion: v1, kind: ConfigMap, metadata: {name: b, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: a, uid: ""}]}}
    expect: {allowed: false, rules: [owner-invalid]}
  - name: owner-invalid passes
    cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, uid: uid-a}}]
    object: {apiVersion: v1, kind: ConfigMap, metadata: {name: b, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: a, uid: uid-a}]}}
    expect: {allowed: true, rules: []}

  - name: finalizer-invalid fails
    object: {apiVersion: v1, kind: ConfigMap, metadata: {name: b, finalizers: [orphan, foregroundDeletion]}}
    expect: {allowed: false, rules: [finalizer-invalid]}
  - name: finalizer-invalid passes
    object: {apiVersion: v1, kind: ConfigMap, metadata: {name: b, finalizers: [orphan]}}
    expect: {allowed: true, rules: []}

  - name: owner-missing fails
    cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, uid: uid-a}}]
    object: {apiVersion: v1, kind: ConfigMap, metadata: {name: b, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: gone, uid: uid-gone}]}}
    expect: {allowed: true, rules: [owner-missing]}
  - name: owner-missing passes
    cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, uid: uid-a}}]
    object: {apiVersion: v1, kind: ConfigMap, metadata: {name: b, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: a, uid: uid-a}]}}
    expect: {allowed: true, rules: []}

  - name: owner-stale-uid fails
    cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, uid: uid-a}}]
    object: {apiVersion: v1, kind: ConfigMap, metadata: {name: b, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: a, uid: uid-old}]}}
    expect: {allowed: true, rules: [owner-stale-uid]}
  - name: owner-stale-uid passes
    cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, uid: uid-a}}]
    object: {apiVersion: v1, kind: ConfigMap, metadata: {name: b, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: a, uid: uid-a}]}}
    expect: {allowed: true, rules: []}

  - name: owner-cross-namespace fails
    cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, uid: uid-a}}]
    object: {apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: lab, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: a, uid: uid-a}]}}
    expect: {allowed: true, rules: [owner-cross-namespace]}
  - name: owner-cross-namespace passes
    cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, uid: uid-a}}]
    object: {apiVersion: v1, kind: ConfigMap, metadata: {name: b, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: a, uid: uid-a}]}}
    expect: {allowed: true, rules: []}

  - name: owner-scope fails
    cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, uid: uid-a}}]
    object: {apiVersion: v1, kind: PersistentVolume, metadata: {name: b, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: a, uid: uid-a}]}}
    expect: {allowed: true, rules: [owner-scope]}
  - name: owner-scope passes
    cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, uid: uid-a}}]
    object: {apiVersion: v1, kind: ConfigMap, metadata: {name: b, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: a, uid: uid-a}]}}
    expect: {allowed: true, rules: []}

  - name: owner-unserved fails
    cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, uid: uid-a}}]
    object: {apiVersion: v1, kind: ConfigMap, metadata: {name: b, ownerReferences: [{apiVersion: v1beta1, kind: ConfigMap, name: a, uid: uid-a}]}}
    expect: {allowed: true, rules: [owner-unserved]}
  - name: owner-unserved passes
    cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, uid: uid-a}}]
    object: {apiVersion: v1, kind: ConfigMap, metadata: {name: b, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: a, uid: uid-a}]}}
    expect: {allowed: true, rules: []}

  - name: owner-cycle fails
    cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, uid: uid-a, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: b, uid: uid-b}]}}]
    object: {apiVersion: v1, kind: ConfigMap, metadata: {name: b, uid: uid-b, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: a, uid: uid-a}]}}
    expect: {allowed: true, rules: [owner-cycle]}
  - name: owner-cycle passes
    cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, uid: uid-a, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: b, uid: uid-b}]}}]
    object: {apiVersion: v1, kind: ConfigMap, metadata: {name: b, uid: uid-c, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: a, uid: uid-a}]}}
    expect: {allowed: true, rules: []}

  - name: owner-permission fails
    user: {username: tenant}
    cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, uid: uid-a}}]
    bundle: [{apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {rules: {owner-permission: deny}}}]
    object: {apiVersion: v1, kind: ConfigMap, metadata: {name: b, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: a, uid: uid-a, blockOwnerDeletion: true}]}}
    expect: {allowed: false, rules: [owner-permission]}
  - name: owner-permission passes
    user: {username: tenant}
    cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, uid: uid-a}}]
    bundle: [{apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {rules: {owner-permission: deny}}}]
    object: {apiVersion: v1, kind: ConfigMap, metadata: {name: b, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: a, uid: uid-a}]}}
    expect: {allowed: true, rules: []}

  - name: delete-protected fails
    operation: DELETE
    cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, uid: uid-a}}, {apiVersion: v1, kind: Secret, metadata: {name: b, uid: uid-b, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: a, uid: uid-a}]}}]
    bundle: [{apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {protect: [{kinds: [Secret]}]}}]
    object: {apiVersion: v1, kind: ConfigMap, metadata: {name: a, uid: uid-a}}
    expect: {allowed: false, rules: [delete-protected]}
  - name: delete-protected passes
    operation: DELETE
    cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, uid: uid-a}}, {apiVersion: v1, kind: Secret, metadata: {name: b, uid: uid-b, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: a, uid: uid-a}]}}]
    bundle: [{apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {protect: [{kinds: [Secret]}]}}]
    cascade: Orphan
    object: {apiVersion: v1, kind: ConfigMap, metadata: {name: a, uid: uid-a}}
    expect: {allowed: true, rules: []}

  - name: protect-owner-kind fails
    cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, uid: uid-a}}]
    bundle: [{apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {protect: [{kinds: [Secret]}]}}]
    object: {apiVersion: v1, kind: Secret, metadata: {name: b, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: a, uid: uid-a}]}}
    expect: {allowed: true, rules: [protect-owner-kind]}
  - name: protect-owner-kind passes
    cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, uid: uid-a}}]
    bundle: [{apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {protect: [{kinds: [Secret], ownerKinds: [ConfigMap]}]}}]
    object: {apiVersion: v1, kind: Secret, metadata: {name: b, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: a, uid: uid-a}]}}
    expect: {allowed: true, rules: []}

apiVersion: usher.dev/v1alpha1
kind: Suite
cluster:
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {example.com/tenant: shop}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: bank}}
cases:
  - name: the tenant's pods go to its pool
    namespace: shop
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: [], object: expected/pinned.yaml}
  - name: a pod cannot opt out
    namespace: shop
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app, annotations: {usher.dev/exclude-presets: shop-pool}}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: false, rules: [preset-required]}
  - name: a pod cannot pick another pool
    namespace: shop
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        nodeSelector: {example.com/pool: bank}
        containers: [{name: app, image: app}]
    expect: {allowed: false, rules: [preset-conflict, preset-required]}
  - name: other tenants are left alone
    namespace: bank
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        nodeSelector: {example.com/pool: bank}
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: []}

apiVersion: usher.dev/v1alpha1
kind: Suite
cluster:
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: restricted}}}
cases:
  - name: a plain pod meets the standard
    namespace: shop
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        initContainers: [{name: migrate, image: app}]
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: [], object: expected/plain.yaml}
  - name: a Windows pod gets no Linux field
    namespace: shop
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        os: {name: windows}
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: [], object: expected/windows.yaml}

apiVersion: usher.dev/v1alpha1
kind: Suite
cases:
  - name: a pod gets the proxy and the CA
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: [], object: expected/both.yaml}
  - name: a pod's own NO_PROXY stays
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        containers: [{name: app, image: app, env: [{name: NO_PROXY, value: "*"}]}]
    expect: {allowed: true, rules: [], object: expected/own-no-proxy.yaml}
  - name: a pod can opt out of the proxy alone
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app, annotations: {usher.dev/exclude-presets: corporate-proxy}}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: [], object: expected/ca-only.yaml}

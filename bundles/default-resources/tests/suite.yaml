apiVersion: usher.dev/v1alpha1
kind: Suite
cases:
  - name: a container without requests gets them
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: [], object: expected/defaults.yaml}
  - name: a container's own request stays
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        containers: [{name: app, image: app, resources: {requests: {cpu: "2"}}}]
    expect: {allowed: true, rules: [], object: expected/own-request.yaml}
  - name: no request goes above a limit
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        containers: [{name: app, image: app, resources: {limits: {memory: 64Mi}}}]
    expect: {allowed: true, rules: [], object: expected/low-limit.yaml}

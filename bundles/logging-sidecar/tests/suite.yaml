apiVersion: usher.dev/v1alpha1
kind: Suite
cases:
  - name: the app and the sidecar share a folder
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app, labels: {example.com/logs: files}}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: [], object: expected/sidecar.yaml}
  - name: a pod without the label gets none
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: [], object: expected/none.yaml}

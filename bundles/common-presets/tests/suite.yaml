apiVersion: usher.dev/v1alpha1
kind: Suite
cluster:
  - {apiVersion: v1, kind: Namespace, metadata: {name: office, labels: {example.com/egress: proxy}}}
cases:
  - name: every pod gets the time zone
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: [], object: expected/time-zone.yaml}
  - name: proxy and CA reach init containers too
    namespace: office
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app, labels: {example.com/trust: company}}
      spec:
        initContainers: [{name: migrate, image: app}]
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: [], object: expected/everything.yaml}
  - name: a pod can opt out
    namespace: office
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app, annotations: {podpreset.admission.kubernetes.io/exclude: "true"}}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: [], object: expected/opted-out.yaml}

apiVersion: usher.dev/v1alpha1
kind: Suite
cluster:
  - {apiVersion: v1, kind: Namespace, metadata: {name: gold, labels: {example.com/plan: gold}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: basic, labels: {example.com/plan: basic}}}
cases:
  - name: a tenant gets the default class
    namespace: basic
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: [], object: expected/default.yaml}
  - name: gold may go higher
    namespace: gold
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        priorityClassName: tenant-high
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: []}
  - name: basic may not
    namespace: basic
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        priorityClassName: tenant-high
        containers: [{name: app, image: app}]
    expect: {allowed: false, rules: [priority-not-allowed]}
  - name: a namespace without a plan may use no class
    namespace: stray
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        priorityClassName: tenant-spot
        containers: [{name: app, image: app}]
    expect: {allowed: false, rules: [priority-not-allowed]}
  - name: the node exporter is exempt
    namespace: monitoring
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app, labels: {app: node-exporter}}
      spec:
        priorityClassName: system-node-critical
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: [], exempted: [priority-not-allowed]}
  - name: its label exempts nobody else
    namespace: basic
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app, labels: {app: node-exporter}}
      spec:
        priorityClassName: system-node-critical
        containers: [{name: app, image: app}]
    expect: {allowed: false, rules: [priority-not-allowed]}

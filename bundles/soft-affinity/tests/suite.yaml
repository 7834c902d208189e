apiVersion: usher.dev/v1alpha1
kind: Suite
cases:
  - name: replicas prefer different zones, whatever their version
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        replicas: 4
        selector: {matchLabels: {app: web}}
        template:
          metadata:
            labels: {app: web, version: "1.4"}
            annotations: {usher.dev/affinity: soft-anti, usher.dev/affinity-topology: topology.kubernetes.io/zone}
          spec:
            containers: [{name: web, image: "example.com/web:1.0"}]
    expect: {allowed: true, rules: [], object: expected/zones.yaml}
  - name: pods can be kept together by a chosen label
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app, labels: {app: a, shard: s1}, annotations: {usher.dev/affinity: pro, usher.dev/affinity-labels: shard}}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: [], object: expected/together.yaml}
  - name: a misspelt mode is refused
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app, labels: {app: a}, annotations: {usher.dev/affinity: softanti}}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: false, rules: [affinity-shorthand]}
  - name: a rollout that can stall is refused
    object: stalls.yaml
    expect: {allowed: false, rules: [affinity-rollout]}

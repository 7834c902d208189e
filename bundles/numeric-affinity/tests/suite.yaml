apiVersion: usher.dev/v1alpha1
kind: Suite
cases:
  - name: a short range becomes a list
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: quiet, labels: {tier: "2"}}
      spec:
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - topologyKey: kubernetes.io/hostname
                labelSelector: {matchExpressions: [{key: tier, operator: Gt, values: ["6"]}]}
        containers: [{name: quiet, image: quiet}]
    expect: {allowed: true, rules: [], object: expected/list.yaml}
  - name: a long range goes by prefixes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app, labels: {example.com/build: "2501"}}
      spec:
        affinity:
          podAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchExpressions:
                    - {key: example.com/build, operator: Gt, values: ["2456"]}
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: [], object: expected/prefixes.yaml}
  - name: an empty range matches nothing
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        affinity:
          podAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchExpressions:
                    - {key: tier, operator: Lt, values: ["0"]}
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: [selector-never-matches], object: expected/empty.yaml}
  - name: a value above max is refused
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app, labels: {tier: "10"}}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: false, rules: [numeric-label]}
  - name: an undeclared key is refused
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        affinity:
          podAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchExpressions:
                    - {key: size, operator: Gt, values: ["1"]}
        containers: [{name: app, image: app}]
    expect: {allowed: false, rules: [numeric-undeclared]}

# A failing and a passing example of each rule.
apiVersion: usher.dev/v1alpha1
kind: Suite
bundle: []
cases:
  - name: selector-invalid fails
    object: {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: b}, spec: {selector: {matchExpressions: [{key: tier, operator: Gt, values: ["1"]}]}}}
    expect: {allowed: false, rules: [selector-invalid]}
  - name: selector-invalid passes
    object: {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: b}, spec: {selector: {matchExpressions: [{key: tier, operator: In, values: ["1"]}]}}}
    expect: {allowed: true, rules: []}

  - name: affinity-invalid fails
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        affinity:
          podAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - topologyKey: ""
                labelSelector:
                  matchExpressions:
                    - {key: tier, operator: In, values: ["1"]}
        containers: [{name: app, image: app}]
    expect: {allowed: false, rules: [affinity-invalid]}
  - name: affinity-invalid passes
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
                    - {key: tier, operator: In, values: ["1"]}
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: []}

  - name: selector-never-matches fails
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms: [{matchExpressions: [{key: cores, operator: Gt, values: ["many"]}]}]
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: [selector-never-matches]}
  - name: selector-never-matches passes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms: [{matchExpressions: [{key: cores, operator: Gt, values: ["8"]}]}]
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: []}

  - name: namespace-selector-negative fails
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        affinity:
          podAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - {topologyKey: zone, namespaceSelector: {matchExpressions: [{key: team, operator: DoesNotExist}]}}
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: [namespace-selector-negative]}
  - name: namespace-selector-negative passes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        affinity:
          podAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - {topologyKey: zone, namespaceSelector: {matchExpressions: [{key: team, operator: Exists}]}}
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: []}

  - name: affinity-shorthand fails
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app, annotations: {usher.dev/affinity: anti}}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: [affinity-shorthand]}
  - name: affinity-shorthand passes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app, labels: {app: a}, annotations: {usher.dev/affinity: anti}}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: []}

  - name: affinity-rollout fails
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: app}
      spec:
        replicas: 3
        selector: {matchLabels: {app: a}}
        template:
          metadata: {labels: {app: a}, annotations: {usher.dev/affinity: anti}}
          spec: {containers: [{name: app, image: app}]}
    expect: {allowed: true, rules: [affinity-rollout]}
  - name: affinity-rollout passes
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: app}
      spec:
        replicas: 4
        selector: {matchLabels: {app: a}}
        template:
          metadata: {labels: {app: a}, annotations: {usher.dev/affinity: anti}}
          spec: {containers: [{name: app, image: app}]}
    expect: {allowed: true, rules: []}

  - name: numeric-undeclared fails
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
                    - {key: tier, operator: Gt, values: ["3"]}
        containers: [{name: app, image: app}]
    expect: {allowed: false, rules: [numeric-undeclared]}
  - name: numeric-undeclared passes
    bundle: [{apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {numericLabels: [{key: tier, max: 9}]}}]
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
                    - {key: tier, operator: Gt, values: ["3"]}
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: []}

  - name: numeric-bound fails
    bundle: [{apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {numericLabels: [{key: tier, max: 9}]}}]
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
                    - {key: tier, operator: Gt, values: ["three"]}
        containers: [{name: app, image: app}]
    expect: {allowed: false, rules: [numeric-bound]}
  - name: numeric-bound passes
    bundle: [{apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {numericLabels: [{key: tier, max: 9}]}}]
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
                    - {key: tier, operator: Gt, values: ["-3"]}
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: []}

  - name: numeric-label fails
    bundle: [{apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {numericLabels: [{key: tier, max: 9}]}}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app, labels: {tier: "007"}}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: false, rules: [numeric-label]}
  - name: numeric-label passes
    bundle: [{apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {numericLabels: [{key: tier, max: 9}]}}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app, labels: {tier: gold}}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: []}

  - name: numeric-prefix-labels fails
    bundle: [{apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {numericLabels: [{key: tier, max: 9999}]}}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app, uid: u, resourceVersion: "1", labels: {tier: "7"}}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: [numeric-prefix-labels]}
  - name: numeric-prefix-labels passes
    bundle: [{apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {numericLabels: [{key: tier, max: 9}]}}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app, uid: u, resourceVersion: "1", labels: {tier: "7"}}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: []}

  - name: numeric-stale fails
    operation: UPDATE
    oldObject: {apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {numericLabels: [{key: tier, max: 9}]}}
    object: {apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {numericLabels: [{key: tier, max: 20}]}}
    expect: {allowed: true, rules: [numeric-stale]}
  - name: numeric-stale passes
    operation: UPDATE
    oldObject: {apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {numericLabels: [{key: tier, max: 9}]}}
    object: {apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {numericLabels: [{key: tier, max: 9}]}}
    expect: {allowed: true, rules: []}

  - name: affinity-field-dropped fails
    cluster: [{apiVersion: usher.dev/v1alpha1, kind: ClusterInfo, metadata: {name: cluster}, kubernetesVersion: v1.30.9}]
    object: &by-label-keys
      apiVersion: v1
      kind: Pod
      metadata: {name: app, labels: {job: a}}
      spec:
        containers: [{name: app, image: app}]
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {}, matchLabelKeys: [job]}]
    expect: {allowed: true, rules: [affinity-field-dropped]}
  - name: affinity-field-dropped passes
    object: *by-label-keys
    expect: {allowed: true, rules: []}

# A failing and a passing example of each rule.
apiVersion: usher.dev/v1alpha1
kind: Suite
bundle: []
cases:
  - name: field-type fails
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        containers: [{name: app, image: app, env: [{name: PORT, value: 80}]}]
    expect: {allowed: false, rules: [field-type]}
  - name: field-type passes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        containers: [{name: app, image: app, env: [{name: PORT, value: "80"}]}]
    expect: {allowed: true, rules: []}

  - name: field-misspelt fails
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        priorityClassname: high
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: [field-misspelt]}
  - name: field-misspelt passes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        schedulerName: other
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: []}

  - name: label-invalid fails
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app, labels: {tier: "-1"}}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: false, rules: [label-invalid]}
  - name: label-invalid passes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app, labels: {tier: "1"}}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: []}

  - name: unchecked fails
    complete: false
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        priorityClassName: high
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: [unchecked]}
  - name: unchecked passes
    complete: false
    bundle: [{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        priorityClassName: high
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: []}

  - name: policy-invalid fails
    object: {apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {priorty: {}}}
    expect: {allowed: false, rules: [policy-invalid]}
  - name: policy-invalid passes
    object: {apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {priority: {}}}
    expect: {allowed: true, rules: []}

  - name: bundle-invalid fails
    bundle: [{apiVersion: v1, kind: ConfigMap, metadata: {name: c}}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: [bundle-invalid]}
  - name: bundle-invalid passes
    bundle: [{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: []}

  - name: overridden-by-bundle fails
    bundle: [{apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: platform}, spec: {rules: {owner-cycle: deny}}}]
    operation: CREATE
    object: {apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: platform}, spec: {rules: {owner-cycle: warn}}}
    expect: {allowed: true, rules: [overridden-by-bundle]}
  - name: overridden-by-bundle passes
    bundle: [{apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: platform}, spec: {rules: {owner-cycle: deny}}}]
    operation: CREATE
    object: {apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: tenants}, spec: {rules: {owner-cycle: warn}}}
    expect: {allowed: true, rules: []}

  - name: policy-unknown-name fails
    bundle: [{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: critical}, value: 1}]
    object: {apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {priority: {qos: [{classes: [critcal], allowed: [Guaranteed]}]}}}
    expect: {allowed: true, rules: [policy-unknown-name]}
  - name: policy-unknown-name passes
    bundle: [{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: critical}, value: 1}]
    object: {apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {priority: {qos: [{classes: [critical], allowed: [Guaranteed]}]}}}
    expect: {allowed: true, rules: []}

  - name: policy-shadowed fails
    object: {apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {priority: {namespaces: [{selector: {}, allowed: []}, {names: [shop], allowed: []}]}}}
    expect: {allowed: true, rules: [policy-shadowed]}
  - name: policy-shadowed passes
    object: {apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {priority: {namespaces: [{names: [shop], allowed: []}, {selector: {}, allowed: []}]}}}
    expect: {allowed: true, rules: []}

  - name: exemption-expiring fails
    now: "2031-02-20"
    bundle:
      - apiVersion: usher.dev/v1alpha1
        kind: Policy
        metadata: {name: p}
        spec:
          numericLabels: [{key: tier, max: 9}]
          exemptions: [{rules: [numeric-label], namespaces: [default], expires: "2031-03-01", reason: moving}]
    object: {apiVersion: v1, kind: Pod, metadata: {name: app, labels: {tier: "10"}}, spec: {containers: [{name: app, image: app}]}}
    expect: {allowed: true, rules: [exemption-expiring]}
  - name: exemption-expiring passes
    now: "2031-01-20"
    bundle:
      - apiVersion: usher.dev/v1alpha1
        kind: Policy
        metadata: {name: p}
        spec:
          numericLabels: [{key: tier, max: 9}]
          exemptions: [{rules: [numeric-label], namespaces: [default], expires: "2031-03-01", reason: moving}]
    object: {apiVersion: v1, kind: Pod, metadata: {name: app, labels: {tier: "10"}}, spec: {containers: [{name: app, image: app}]}}
    expect: {allowed: true, rules: []}

# A failing and a passing example of each rule about an object's kind.
apiVersion: usher.dev/v1alpha1
kind: Suite
bundle: []
cases:
  - name: api-version-unserved fails
    object: {apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: app}}
    expect: {allowed: true, rules: [api-version-unserved]}
  - name: api-version-unserved passes
    object: {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: app}}
    expect: {allowed: true, rules: []}

  - name: unchecked-template fails
    object:
      apiVersion: example.com/v1
      kind: Fleet
      metadata: {name: app}
      spec: {template: {spec: {containers: [{name: app, image: app}]}}}
    expect: {allowed: true, rules: [unchecked-template]}
  - name: unchecked-template passes
    object:
      apiVersion: argoproj.io/v1alpha1
      kind: Rollout
      metadata: {name: app}
      spec: {template: {spec: {containers: [{name: app, image: app}]}}}
    expect: {allowed: true, rules: []}

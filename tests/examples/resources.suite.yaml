# A failing and a passing example of each rule.
apiVersion: usher.dev/v1alpha1
kind: Suite
bundle: []
cases:
  - name: limit-range fails
    cluster: [{apiVersion: v1, kind: LimitRange, metadata: {name: small}, spec: {limits: [{type: Container, max: {cpu: "1"}}]}}]
    object: {apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {containers: [{name: app, image: app, resources: {limits: {cpu: "2"}}}]}}
    expect: {allowed: false, rules: [limit-range]}
  - name: limit-range passes
    cluster: [{apiVersion: v1, kind: LimitRange, metadata: {name: small}, spec: {limits: [{type: Container, max: {cpu: "1"}}]}}]
    object: {apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {containers: [{name: app, image: app, resources: {limits: {cpu: "1"}}}]}}
    expect: {allowed: true, rules: []}

  - name: resource-quota fails
    cluster: [{apiVersion: v1, kind: ResourceQuota, metadata: {name: cpu}, spec: {hard: {limits.cpu: "4"}}, status: {hard: {limits.cpu: "4"}, used: {limits.cpu: "3"}}}]
    object: {apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {containers: [{name: app, image: app, resources: {limits: {cpu: "2"}}}]}}
    expect: {allowed: false, rules: [resource-quota]}
  - name: resource-quota passes
    cluster: [{apiVersion: v1, kind: ResourceQuota, metadata: {name: cpu}, spec: {hard: {limits.cpu: "4"}}, status: {hard: {limits.cpu: "4"}, used: {limits.cpu: "3"}}}]
    object: {apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {containers: [{name: app, image: app, resources: {limits: {cpu: "1"}}}]}}
    expect: {allowed: true, rules: []}

  - name: runtime-class fails
    cluster: [{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: gvisor}, handler: runsc}]
    object: {apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {runtimeClassName: kata, containers: [{name: app, image: app}]}}
    expect: {allowed: false, rules: [runtime-class]}
  - name: runtime-class passes
    cluster: [{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: gvisor}, handler: runsc}]
    object: {apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {runtimeClassName: gvisor, containers: [{name: app, image: app}]}}
    expect: {allowed: true, rules: []}

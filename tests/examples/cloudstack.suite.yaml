# A failing and a passing example of each rule.
apiVersion: usher.dev/v1alpha1
kind: Suite
bundle: []
cases:
  - name: cloudstack-affinity fails
    object: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta3, kind: CloudStackAffinityGroup, metadata: {name: m}, spec: {type: non-strict anti-affinity}}
    expect: {allowed: true, rules: [cloudstack-affinity]}
  - name: cloudstack-affinity passes
    object: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta3, kind: CloudStackAffinityGroup, metadata: {name: m}, spec: {type: non-strict host anti-affinity}}
    expect: {allowed: true, rules: []}

  - name: cloudstack-immutable fails
    operation: UPDATE
    oldObject: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta3, kind: CloudStackMachine, metadata: {name: m}, spec: {affinityGroupIDs: [a, b]}}
    object: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta3, kind: CloudStackMachine, metadata: {name: m}, spec: {affinityGroupIDs: [b, a]}}
    expect: {allowed: true, rules: [cloudstack-immutable]}
  - name: cloudstack-immutable passes
    operation: UPDATE
    oldObject: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta3, kind: CloudStackMachine, metadata: {name: m}, spec: {affinityGroupIDs: [a, b]}}
    object: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta3, kind: CloudStackMachine, metadata: {name: m}, spec: {affinityGroupIDs: [a, b]}}
    expect: {allowed: true, rules: []}

  - name: cloudstack-version fails
    bundle: [{apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {cloudstack: {version: "4.18.0"}}}]
    object: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta3, kind: CloudStackAffinityGroup, metadata: {name: m}, spec: {type: non-strict host affinity}}
    expect: {allowed: false, rules: [cloudstack-version]}
  - name: cloudstack-version passes
    bundle: [{apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {cloudstack: {version: "4.18.1"}}}]
    object: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta3, kind: CloudStackAffinityGroup, metadata: {name: m}, spec: {type: non-strict host affinity}}
    expect: {allowed: true, rules: []}

  - name: cloudstack-provider fails
    object: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta3, kind: CloudStackMachine, metadata: {name: m}, spec: {affinity: soft-pro}}
    expect: {allowed: true, rules: [cloudstack-provider]}
  - name: cloudstack-provider passes
    bundle: [{apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {cloudstack: {version: "4.19", groups: {soft-pro: g}}}}]
    object: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta3, kind: CloudStackMachine, metadata: {name: m}, spec: {affinity: soft-pro}}
    expect: {allowed: true, rules: []}

apiVersion: usher.dev/v1alpha1
kind: Suite
cases:
  - name: soft-anti becomes the ID of the group
    object:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta3
      kind: CloudStackMachineTemplate
      metadata: {name: workers}
      spec:
        template:
          spec: {affinity: soft-anti, offering: {name: large}, template: {name: ubuntu-2404-kube}}
    expect: {allowed: true, rules: [], object: expected/lowered.yaml}
  - name: soft-pro has no group, so the provider must support it
    object: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta3, kind: CloudStackMachine, metadata: {name: m}, spec: {affinity: soft-pro}}
    expect: {allowed: true, rules: [cloudstack-provider]}
  - name: modes are case-sensitive
    object: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta3, kind: CloudStackMachine, metadata: {name: m}, spec: {affinity: Anti}}
    expect: {allowed: false, rules: [cloudstack-affinity]}
  - name: a mode excludes group IDs
    object: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta3, kind: CloudStackMachine, metadata: {name: m}, spec: {affinity: anti, affinityGroupIDs: [g]}}
    expect: {allowed: false, rules: [cloudstack-affinity]}
  - name: the mode is immutable
    operation: UPDATE
    oldObject: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta3, kind: CloudStackMachine, metadata: {name: m}, spec: {affinity: anti}}
    object: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta3, kind: CloudStackMachine, metadata: {name: m}, spec: {affinity: pro}}
    expect: {allowed: false, rules: [cloudstack-immutable]}

# A failing and a passing example of each rule.
apiVersion: usher.dev/v1alpha1
kind: Suite
bundle: []
cases:
  - name: priority-class-unknown fails
    bundle: [{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        priorityClassName: hihg
        containers: [{name: app, image: app}]
    expect: {allowed: false, rules: [priority-class-unknown]}
  - name: priority-class-unknown passes
    bundle: [{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        priorityClassName: high
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: []}

  - name: priority-mismatch fails
    bundle: [{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1}]
    object: {apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {priorityClassName: high, priority: 2, containers: [{name: app, image: app}]}}
    expect: {allowed: false, rules: [priority-mismatch]}
  - name: priority-mismatch passes
    bundle: [{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1}]
    object: {apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {priorityClassName: high, priority: 1, containers: [{name: app, image: app}]}}
    expect: {allowed: true, rules: []}

  - name: priority-immutable fails
    operation: UPDATE
    oldObject: {apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {priorityClassName: high, priority: 1, containers: [{name: app, image: app}]}}
    object: {apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {priorityClassName: high, priority: 2, containers: [{name: app, image: app}]}}
    expect: {allowed: false, rules: [priority-immutable]}
  - name: priority-immutable passes
    operation: UPDATE
    oldObject: {apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {priorityClassName: high, priority: 1, containers: [{name: app, image: app}]}}
    object: {apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {priorityClassName: high, priority: 1, containers: [{name: app, image: app}]}}
    expect: {allowed: true, rules: []}

  - name: priority-class-invalid fails
    object: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1000000001}
    expect: {allowed: false, rules: [priority-class-invalid]}
  - name: priority-class-invalid passes
    object: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1000000000}
    expect: {allowed: true, rules: []}

  - name: priority-not-allowed fails
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        priorityClassName: system-node-critical
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: [priority-not-allowed]}
  - name: priority-not-allowed passes
    namespace: kube-system
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        priorityClassName: system-node-critical
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: []}

  - name: priority-default fails
    bundle: [{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1}, {apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {priority: {namespaces: [{names: [default], default: gone}]}}}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: false, rules: [priority-default]}
  - name: priority-default passes
    bundle: [{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1}, {apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {priority: {namespaces: [{names: [default], default: gone}]}}}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        priorityClassName: high
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: []}

  - name: priority-qos fails
    bundle: [{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1}, {apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {priority: {qos: [{classes: [high], allowed: [Burstable]}]}}}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        priorityClassName: high
        containers: [{name: app, image: app}]
    expect: {allowed: false, rules: [priority-qos]}
  - name: priority-qos passes
    bundle: [{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1}, {apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {priority: {qos: [{classes: [high], allowed: [Burstable]}]}}}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        priorityClassName: high
        containers: [{name: app, image: app, resources: {requests: {cpu: 100m}}}]
    expect: {allowed: true, rules: []}

  - name: priority-quota fails
    bundle: [{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1}]
    cluster: [{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {scopes: [PriorityClass]}, status: {hard: {pods: 2}, used: {pods: 2}}}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        priorityClassName: high
        containers: [{name: app, image: app}]
    expect: {allowed: false, rules: [priority-quota]}
  - name: priority-quota passes
    bundle: [{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1}]
    cluster: [{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {scopes: [PriorityClass]}, status: {hard: {pods: 2}, used: {pods: 1}}}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        priorityClassName: high
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: []}

  - name: priority-class-deprecated fails
    bundle: [{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high, annotations: {usher.dev/deprecated: use serving}}, value: 1}, {apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {priority: {}}}]
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        priorityClassName: high
        containers: [{name: app, image: app}]
    expect: {allowed: false, rules: [priority-class-deprecated]}
  - name: priority-class-deprecated passes
    bundle: [{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high, annotations: {usher.dev/deprecated: use serving}}, value: 1}, {apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {priority: {}}}]
    operation: UPDATE
    oldObject: {apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {priorityClassName: high, containers: [{name: app, image: app}]}}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        priorityClassName: high
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: []}

  - name: priority-stale fails
    bundle: [{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1}]
    object: {apiVersion: v1, kind: Pod, metadata: {name: app, uid: u, resourceVersion: "1"}, spec: {priorityClassName: high, priority: 2, containers: [{name: app, image: app}]}}
    expect: {allowed: true, rules: [priority-stale]}
  - name: priority-stale passes
    bundle: [{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1}]
    object: {apiVersion: v1, kind: Pod, metadata: {name: app, uid: u, resourceVersion: "1"}, spec: {priorityClassName: high, priority: 1, containers: [{name: app, image: app}]}}
    expect: {allowed: true, rules: []}

  - name: priority-class-in-use fails
    operation: DELETE
    cluster: [{apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {priorityClassName: high, priority: 1, containers: [{name: app, image: app}]}}]
    object: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1}
    expect: {allowed: true, rules: [priority-class-in-use]}
  - name: priority-class-in-use passes
    operation: DELETE
    cluster: [{apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {priorityClassName: high, priority: 1, containers: [{name: app, image: app}]}}]
    object: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: low}, value: 1}
    expect: {allowed: true, rules: []}

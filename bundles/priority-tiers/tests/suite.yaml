apiVersion: usher.dev/v1alpha1
kind: Suite
cases:
  - name: a pod without a class is interruptible
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: [], object: expected/default.yaml}
  - name: any namespace may serve
    namespace: shop
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        priorityClassName: serving
        containers: [{name: app, image: app, resources: {requests: {cpu: 100m}}}]
    expect: {allowed: true, rules: []}
  - name: a tenant may not run node daemons
    namespace: shop
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        priorityClassName: node-daemon
        containers: [{name: app, image: app, resources: {requests: {cpu: 100m}}}]
    expect: {allowed: false, rules: [priority-not-allowed]}
  - name: critical infrastructure is Guaranteed
    namespace: ingress
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        priorityClassName: critical-infrastructure
        containers: [{name: app, image: app, resources: {limits: {cpu: 100m, memory: 64Mi}}}]
    expect: {allowed: true, rules: []}
  - name: a request alone is not enough for it
    namespace: ingress
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        priorityClassName: critical-infrastructure
        containers: [{name: app, image: app, resources: {requests: {cpu: 100m}}}]
    expect: {allowed: false, rules: [priority-qos]}
  - name: a class in use cannot be deleted
    operation: DELETE
    cluster: [{apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {priorityClassName: serving, containers: [{name: app, image: app}]}}]
    object: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: serving}, value: 1000000}
    expect: {allowed: false, rules: [priority-class-in-use]}

# `usher test` runs these cases against the bundle in the folder above.
apiVersion: usher.dev/v1alpha1
kind: Suite
cluster:
  - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: not-listed}, value: 1}
cases:
  - name: a pod without a class passes in a new namespace
    namespace: not-listed
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: web, image: web}]
    expect: {allowed: true, rules: []}
  - name: a class that is not listed is reported
    namespace: NAMESPACE
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        priorityClassName: not-listed
        containers: [{name: web, image: web}]
    # When you set this rule to deny, change `allowed` to false.
    expect: {allowed: true, rules: [priority-not-allowed]}

apiVersion: usher.dev/v1alpha1
kind: Suite
cases:
  - name: a frontend gets the database and the default class
    namespace: shop
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app, labels: {role: frontend}}
      spec:
        containers: [{name: app, image: app}]
    expect: {allowed: true, rules: [], object: expected/frontend.yaml}
  - name: a conflict leaves the pod without the preset
    namespace: shop
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app, labels: {role: frontend}}
      spec:
        containers: [{name: app, image: app, env: [{name: DB_PORT, value: "3306"}]}]
    expect: {allowed: true, rules: [preset-conflict], object: expected/conflict.yaml}
  - name: a class of another team is refused
    namespace: shop
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: miner}
      spec:
        priorityClassName: platform
        containers: [{name: miner, image: miner}]
    expect: {allowed: false, rules: [priority-not-allowed]}
  - name: serving needs a request
    namespace: shop
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        priorityClassName: serving
        containers: [{name: app, image: app}]
    expect: {allowed: false, rules: [priority-qos]}

apiVersion: v1
kind: Pod
metadata:
  name: app
  labels:
    example.com/build: "2501"
    p0.2883ba7dc9aa3289.numeric.usher.dev/build: "2501"
    p1.2883ba7dc9aa3289.numeric.usher.dev/build: "250"
    p2.2883ba7dc9aa3289.numeric.usher.dev/build: "25"
    p3.2883ba7dc9aa3289.numeric.usher.dev/build: "2"
    p4.2883ba7dc9aa3289.numeric.usher.dev/build: "0"
    p5.2883ba7dc9aa3289.numeric.usher.dev/build: "0"
  annotations:
    usher.dev/numeric-affinity: "[{\"term\":\"podAffinity.required[0]\",\"written\":[{\"key\":\"example.com/build\",\"operator\":\"Gt\",\"values\":[\"2456\"]}],\"count\":5,\"digest\":\"e93c0477ff9f8e57\"}]"
spec:
  affinity:
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: kubernetes.io/hostname
        labelSelector:
          matchExpressions:
          - key: p0.2883ba7dc9aa3289.numeric.usher.dev/build
            operator: Exists
          - key: p0.2883ba7dc9aa3289.numeric.usher.dev/build
            operator: NotIn
            values:
            - "2450"
            - "2451"
            - "2452"
            - "2453"
            - "2454"
            - "2455"
            - "2456"
          - key: p1.2883ba7dc9aa3289.numeric.usher.dev/build
            operator: NotIn
            values:
            - "240"
            - "241"
            - "242"
            - "243"
            - "244"
          - key: p2.2883ba7dc9aa3289.numeric.usher.dev/build
            operator: NotIn
            values:
            - "20"
            - "21"
            - "22"
            - "23"
          - key: p3.2883ba7dc9aa3289.numeric.usher.dev/build
            operator: NotIn
            values:
            - "0"
            - "1"
  containers:
  - name: app
    image: app

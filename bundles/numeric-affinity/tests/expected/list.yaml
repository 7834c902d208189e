apiVersion: v1
kind: Pod
metadata:
  name: quiet
  labels:
    tier: "2"
  annotations:
    usher.dev/numeric-affinity: "[{\"term\":\"podAntiAffinity.required[0]\",\"written\":[{\"key\":\"tier\",\"operator\":\"Gt\",\"values\":[\"6\"]}],\"count\":1,\"digest\":\"d6624bab80ada00a\"}]"
spec:
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: kubernetes.io/hostname
        labelSelector:
          matchExpressions:
          - key: tier
            operator: In
            values:
            - "7"
            - "8"
            - "9"
  containers:
  - name: quiet
    image: quiet

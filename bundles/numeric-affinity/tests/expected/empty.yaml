apiVersion: v1
kind: Pod
metadata:
  name: app
  annotations:
    usher.dev/numeric-affinity: "[{\"term\":\"podAffinity.required[0]\",\"written\":[{\"key\":\"tier\",\"operator\":\"Lt\",\"values\":[\"0\"]}],\"count\":2,\"digest\":\"32b3f94ff668f780\"}]"
spec:
  affinity:
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: kubernetes.io/hostname
        labelSelector:
          matchExpressions:
          - key: tier
            operator: Exists
          - key: tier
            operator: DoesNotExist
  containers:
  - name: app
    image: app

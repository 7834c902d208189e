apiVersion: v1
kind: Pod
metadata:
  name: app
  labels:
    app: a
    shard: s1
  annotations:
    usher.dev/affinity: pro
    usher.dev/affinity-labels: shard
    usher.dev/affinity-expanded: 38d1ed5df7d8d091-45ea3ebae69e2db4
spec:
  containers:
  - name: app
    image: app
  affinity:
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: kubernetes.io/hostname
        labelSelector:
          matchLabels:
            shard: s1

# Three small nodes, one of them full, to try `usher place` on.
apiVersion: v1
kind: Node
metadata:
  name: a
  labels: {kubernetes.io/hostname: a, topology.kubernetes.io/zone: east}
status:
  allocatable: {cpu: 600m, memory: 4Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: b
  labels: {kubernetes.io/hostname: b, topology.kubernetes.io/zone: west}
status:
  allocatable: {cpu: "1", memory: 4Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: gpu
  labels: {kubernetes.io/hostname: gpu, topology.kubernetes.io/zone: west}
spec:
  taints: [{key: gpu, effect: NoSchedule}]
status:
  allocatable: {cpu: "8", memory: 32Gi, pods: 110}
---
apiVersion: v1
kind: Pod
metadata: {name: report, namespace: shop}
spec:
  nodeName: b
  priorityClassName: batch
  priority: 1000
  containers:
    - name: report
      image: example.com/report:1.0
      resources:
        requests: {cpu: 700m}

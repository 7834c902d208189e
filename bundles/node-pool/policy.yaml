# Label the pool's nodes example.com/pool=shop, and taint them example.com/pool=shop:NoSchedule.
apiVersion: usher.dev/v1alpha1
kind: ClusterPodPreset
metadata:
  name: shop-pool
spec:
  namespaceSelector:
    matchLabels: {example.com/tenant: shop}
  pod:
    spec:
      nodeSelector: {example.com/pool: shop}
      tolerations:
        - {key: example.com/pool, value: shop, effect: NoSchedule}
---
apiVersion: usher.dev/v1alpha1
kind: Policy
metadata:
  name: node-pools
spec:
  requiredPresets: [shop-pool]

apiVersion: v1
kind: Pod
metadata: {name: worker, namespace: shop}
spec:
  containers:
    - name: worker
      image: example.com/worker:1.0
      resources:
        requests: {cpu: 400m, memory: 1Gi}

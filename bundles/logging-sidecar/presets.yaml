apiVersion: usher.dev/v1alpha1
kind: ClusterPodPreset
metadata:
  name: logs
spec:
  selector:
    matchLabels: {example.com/logs: files}
  pod:
    spec:
      # With restartPolicy Always, an init container is a sidecar: it starts first, and lets a Job end.
      initContainers:
        - name: logs
          image: registry.example.com/log-shipper:2
          restartPolicy: Always
          resources:
            requests: {cpu: 10m, memory: 32Mi}
          volumeMounts:
            - {name: logs, mountPath: /var/log/app, readOnly: true}
  volumes:
    - name: logs
      emptyDir: {}
  volumeMounts:
    - name: logs
      mountPath: /var/log/app

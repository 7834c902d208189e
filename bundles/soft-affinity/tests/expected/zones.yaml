apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
spec:
  replicas: 4
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
        version: "1.4"
      annotations:
        usher.dev/affinity: soft-anti
        usher.dev/affinity-topology: topology.kubernetes.io/zone
        usher.dev/affinity-expanded: 85da71c6365168ea-7f2c7a4afdbee75d
    spec:
      containers:
      - name: web
        image: example.com/web:1.0
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - weight: 100
            podAffinityTerm:
              topologyKey: topology.kubernetes.io/zone
              labelSelector:
                matchLabels:
                  app: web

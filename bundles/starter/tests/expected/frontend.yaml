apiVersion: v1
kind: Pod
metadata:
  name: app
  labels:
    role: frontend
  annotations:
    podpreset.admission.kubernetes.io/podpreset-database: c8cfce1fe94ff36c
spec:
  containers:
  - name: app
    image: app
    env:
    - name: DB_HOST
      value: db.shop.svc
    - name: DB_PORT
      value: "5432"
  priorityClassName: batch

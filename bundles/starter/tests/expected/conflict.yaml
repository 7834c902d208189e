apiVersion: v1
kind: Pod
metadata:
  name: app
  labels:
    role: frontend
spec:
  containers:
  - name: app
    image: app
    env:
    - name: DB_PORT
      value: "3306"
  priorityClassName: batch

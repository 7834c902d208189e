apiVersion: settings.k8s.io/v1alpha1
kind: PodPreset
metadata:
  name: database
  namespace: shop
spec:
  selector:
    matchLabels:
      role: frontend
  env:
    - name: DB_HOST
      value: db.shop.svc
    - name: DB_PORT
      value: "5432"

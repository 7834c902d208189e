apiVersion: v1
kind: Service
metadata:
  name: usher
  {{- include "usher.metadata" . | nindent 2 }}
spec:
  selector: {{- include "usher.selectorLabels" . | nindent 4 }}
  ports:
    - {name: https, port: 443, targetPort: https}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: usher
  {{- include "usher.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "usher.selectorLabels" . | nindent 6 }}

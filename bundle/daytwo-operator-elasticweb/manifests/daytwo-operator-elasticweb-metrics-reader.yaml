---
# Written by make docs.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/part-of: daytwo-operator
  name: daytwo-operator-elasticweb-metrics-reader
rules:
- nonResourceURLs:
  - /metrics
  verbs:
  - get

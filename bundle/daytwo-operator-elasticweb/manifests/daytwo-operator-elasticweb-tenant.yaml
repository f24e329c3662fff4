---
# Written by make docs.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/part-of: daytwo-operator
  name: daytwo-operator-elasticweb-tenant
rules:
- apiGroups:
  - elasticweb.daytwo.io
  resources:
  - elasticwebs
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - update
  - watch

---
# Written by make docs.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/part-of: daytwo-operator
  name: daytwo-operator-jaeger-viewer
rules:
- apiGroups:
  - daytwo.io
  resources:
  - sidecarsweeps
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - jaegertracing.io
  resources:
  - jaegers
  verbs:
  - get
  - list
  - watch

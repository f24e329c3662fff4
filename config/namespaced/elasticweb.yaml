---
# Written by make docs.
apiVersion: v1
items:
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    labels:
      app.kubernetes.io/part-of: daytwo-operator
    name: daytwo-system-elasticweb
    namespace: daytwo-system
  rules:
  - apiGroups:
    - ''
    resources:
    - events
    verbs:
    - create
    - get
    - list
  - apiGroups:
    - ''
    resources:
    - namespaces
    - pods/log
    verbs:
    - get
  - apiGroups:
    - ''
    resources:
    - pods
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - ''
    resources:
    - secrets
    - services
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - apps
    resources:
    - deployments
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - autoscaling
    resources:
    - horizontalpodautoscalers
    verbs:
    - list
  - apiGroups:
    - coordination.k8s.io
    resources:
    - leases
    verbs:
    - create
    - delete
    - get
    - list
    - update
  - apiGroups:
    - elasticweb.daytwo.io
    resources:
    - elasticwebs
    verbs:
    - get
    - list
    - patch
    - update
    - watch
  - apiGroups:
    - elasticweb.daytwo.io
    resources:
    - elasticwebs/status
    verbs:
    - patch
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    labels:
      app.kubernetes.io/part-of: daytwo-operator
    name: daytwo-system-elasticweb
    namespace: daytwo-system
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: daytwo-system-elasticweb
  subjects:
  - kind: ServiceAccount
    name: daytwo-operator
    namespace: daytwo-system
kind: List

---
# Written by make docs.
apiVersion: v1
items:
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    labels:
      app.kubernetes.io/part-of: daytwo-operator
    name: daytwo-system-opsmanager
  rules:
  - apiGroups:
    - ''
    resources:
    - configmaps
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
    - persistentvolumeclaims
    verbs:
    - delete
    - get
    - list
    - patch
  - apiGroups:
    - ''
    resources:
    - pods
    verbs:
    - delete
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - ''
    resources:
    - pods/exec
    - pods/portforward
    verbs:
    - create
    - get
  - apiGroups:
    - ''
    resources:
    - serviceaccounts
    verbs:
    - create
    - delete
    - get
    - list
    - patch
  - apiGroups:
    - apps
    resources:
    - statefulsets
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - bitnami.com
    resources:
    - sealedsecrets
    verbs:
    - list
  - apiGroups:
    - cert-manager.io
    resources:
    - certificates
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
    - external-secrets.io
    resources:
    - externalsecrets
    verbs:
    - list
  - apiGroups:
    - mongodb.com
    resources:
    - mongodb
    - mongodbusers
    verbs:
    - get
    - list
  - apiGroups:
    - mongodb.com
    resources:
    - opsmanagers
    verbs:
    - get
    - list
    - patch
    - update
    - watch
  - apiGroups:
    - mongodb.com
    resources:
    - opsmanagers/status
    verbs:
    - patch
  - apiGroups:
    - rbac.authorization.k8s.io
    resources:
    - rolebindings
    - roles
    verbs:
    - create
    - delete
    - get
    - list
    - patch
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    labels:
      app.kubernetes.io/part-of: daytwo-operator
    name: daytwo-system-opsmanager
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: daytwo-system-opsmanager
  subjects:
  - kind: ServiceAccount
    name: daytwo-operator
    namespace: daytwo-system
kind: List

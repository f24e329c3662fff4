---
# Written by make docs.
apiVersion: v1
items:
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    labels:
      app.kubernetes.io/part-of: daytwo-operator
    name: daytwo-viewer
  rules:
  - apiGroups:
    - ceph.rook.io
    resources:
    - cephblockpools
    - cephclients
    - cephclusters
    - cephfilesystems
    - cephfilesystemsubvolumegroups
    - cephobjectstores
    - cephobjectstoreusers
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - daytwo.io
    resources:
    - sidecarsweeps
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - elasticweb.daytwo.io
    resources:
    - elasticwebs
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
  - apiGroups:
    - mongodb.com
    resources:
    - opsmanagers
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - objectbucket.io
    resources:
    - objectbucketclaims
    verbs:
    - get
    - list
    - watch
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    labels:
      app.kubernetes.io/part-of: daytwo-operator
    name: daytwo-tenant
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
  - apiGroups:
    - jaegertracing.io
    resources:
    - jaegers
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - update
    - watch
  - apiGroups:
    - mongodb.com
    resources:
    - opsmanagers
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - update
    - watch
  - apiGroups:
    - objectbucket.io
    resources:
    - objectbucketclaims
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - update
    - watch
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    labels:
      app.kubernetes.io/part-of: daytwo-operator
    name: daytwo-storage-admin
  rules:
  - apiGroups:
    - ceph.rook.io
    resources:
    - cephblockpools
    - cephclients
    - cephclusters
    - cephfilesystems
    - cephfilesystemsubvolumegroups
    - cephobjectstores
    - cephobjectstoreusers
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - update
    - watch
  - apiGroups:
    - objectbucket.io
    resources:
    - objectbucketclaims
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - update
    - watch
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    labels:
      app.kubernetes.io/part-of: daytwo-operator
    name: daytwo-metrics-reader
  rules:
  - nonResourceURLs:
    - /metrics
    verbs:
    - get
kind: List

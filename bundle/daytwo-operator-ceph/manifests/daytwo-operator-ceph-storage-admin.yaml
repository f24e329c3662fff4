---
# Written by make docs.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/part-of: daytwo-operator
  name: daytwo-operator-ceph-storage-admin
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

---
# Written by make docs.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/part-of: daytwo-operator
  name: daytwo-operator-ceph-viewer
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
  - objectbucket.io
  resources:
  - objectbucketclaims
  verbs:
  - get
  - list
  - watch

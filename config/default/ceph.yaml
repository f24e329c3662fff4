---
# Written by make docs.
apiVersion: v1
items:
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    labels:
      app.kubernetes.io/part-of: daytwo-operator
    name: daytwo-system-ceph
  rules:
  - apiGroups:
    - ''
    resources:
    - configmaps
    - persistentvolumes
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
    - patch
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
    - nodes
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - ''
    resources:
    - persistentvolumeclaims
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - update
    - watch
  - apiGroups:
    - ''
    resources:
    - persistentvolumeclaims/status
    verbs:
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
    - daemonsets
    verbs:
    - create
    - delete
    - get
    - list
    - patch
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
    - batch
    resources:
    - jobs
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
    - patch
    - update
    - watch
  - apiGroups:
    - ceph.rook.io
    resources:
    - cephblockpools/status
    - cephclients/status
    - cephclusters/status
    - cephfilesystems/status
    - cephfilesystemsubvolumegroups/status
    - cephobjectstores/status
    - cephobjectstoreusers/status
    verbs:
    - patch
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
    - csi.ceph.io
    resources:
    - cephconnections
    - clientprofiles
    verbs:
    - create
    - delete
    - get
    - list
    - patch
  - apiGroups:
    - csi.ceph.io
    resources:
    - drivers
    verbs:
    - list
  - apiGroups:
    - external-secrets.io
    resources:
    - externalsecrets
    verbs:
    - list
  - apiGroups:
    - monitoring.coreos.com
    resources:
    - prometheusrules
    - servicemonitors
    verbs:
    - create
    - delete
    - get
    - list
    - patch
  - apiGroups:
    - objectbucket.io
    resources:
    - objectbucketclaims
    verbs:
    - get
    - list
    - patch
    - update
    - watch
  - apiGroups:
    - objectbucket.io
    resources:
    - objectbucketclaims/status
    verbs:
    - patch
  - apiGroups:
    - policy
    resources:
    - poddisruptionbudgets
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - rbac.authorization.k8s.io
    resources:
    - clusterrolebindings
    - clusterroles
    - rolebindings
    - roles
    verbs:
    - create
    - delete
    - get
    - list
    - patch
  - apiGroups:
    - snapshot.storage.k8s.io
    resources:
    - volumesnapshotclasses
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - snapshot.storage.k8s.io
    resources:
    - volumesnapshotcontents
    verbs:
    - get
    - list
    - patch
    - update
    - watch
  - apiGroups:
    - snapshot.storage.k8s.io
    resources:
    - volumesnapshotcontents/status
    verbs:
    - patch
    - update
  - apiGroups:
    - snapshot.storage.k8s.io
    resources:
    - volumesnapshots
    verbs:
    - get
    - list
    - update
    - watch
  - apiGroups:
    - storage.k8s.io
    resources:
    - csidrivers
    verbs:
    - create
    - delete
    - get
    - list
    - patch
  - apiGroups:
    - storage.k8s.io
    resources:
    - csinodes
    - storageclasses
    - volumeattributesclasses
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - storage.k8s.io
    resources:
    - volumeattachments
    verbs:
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - storage.k8s.io
    resources:
    - volumeattachments/status
    verbs:
    - patch
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    labels:
      app.kubernetes.io/part-of: daytwo-operator
    name: daytwo-system-ceph
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: daytwo-system-ceph
  subjects:
  - kind: ServiceAccount
    name: daytwo-operator
    namespace: daytwo-system
kind: List

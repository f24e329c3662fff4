---
# Written by make docs.
apiVersion: v1
items:
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    labels:
      app.kubernetes.io/part-of: daytwo-operator
    name: daytwo-system-ceph
    namespace: daytwo-system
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
    - serviceaccounts
    verbs:
    - create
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
    verbs:
    - create
    - get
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
    - rolebindings
    - roles
    verbs:
    - create
    - delete
    - get
    - list
    - patch
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    labels:
      app.kubernetes.io/part-of: daytwo-operator
    name: daytwo-system-ceph
    namespace: daytwo-system
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: daytwo-system-ceph
  subjects:
  - kind: ServiceAccount
    name: daytwo-operator
    namespace: daytwo-system
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    labels:
      app.kubernetes.io/part-of: daytwo-operator
    name: daytwo-system-ceph
  rules:
  - apiGroups:
    - storage.k8s.io
    resources:
    - csidrivers
    verbs:
    - get
    - list
    - create
    - patch
    - delete
  - apiGroups:
    - rbac.authorization.k8s.io
    resources:
    - clusterroles
    - clusterrolebindings
    verbs:
    - get
    - list
    - create
    - patch
    - delete
  - apiGroups:
    - ''
    resources:
    - persistentvolumes
    verbs:
    - get
    - list
    - watch
    - create
    - patch
    - delete
  - apiGroups:
    - ''
    resources:
    - persistentvolumeclaims
    verbs:
    - get
    - list
    - watch
    - update
  - apiGroups:
    - ''
    resources:
    - persistentvolumeclaims/status
    verbs:
    - patch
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
    - events
    verbs:
    - create
    - patch
  - apiGroups:
    - storage.k8s.io
    resources:
    - storageclasses
    - csinodes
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
    - watch
    - patch
  - apiGroups:
    - storage.k8s.io
    resources:
    - volumeattachments/status
    verbs:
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
    - volumesnapshots
    verbs:
    - get
    - list
    - watch
    - update
  - apiGroups:
    - snapshot.storage.k8s.io
    resources:
    - volumesnapshotcontents
    verbs:
    - get
    - list
    - watch
    - update
    - patch
  - apiGroups:
    - snapshot.storage.k8s.io
    resources:
    - volumesnapshotcontents/status
    verbs:
    - update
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

---
# Written by make docs.
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  annotations:
    alm-examples: |-
      [
        {
          "apiVersion": "ceph.rook.io/v1",
          "kind": "CephCluster",
          "metadata": {
            "name": "rook-ceph"
          },
          "spec": {
            "cephVersion": {
              "image": "quay.io/ceph/ceph:v18.2.7"
            },
            "network": {
              "provider": "host"
            },
            "mon": {
              "count": 3
            },
            "dashboard": {
              "enabled": true,
              "ssl": true
            },
            "storage": {
              "devices": [
                {
                  "name": "sdb"
                }
              ],
              "nodes": [
                {
                  "name": "node-1"
                },
                {
                  "name": "node-2"
                },
                {
                  "name": "node-3"
                }
              ]
            }
          }
        },
        {
          "apiVersion": "ceph.rook.io/v1",
          "kind": "CephBlockPool",
          "metadata": {
            "name": "replicapool"
          },
          "spec": {
            "replicated": {
              "size": 3
            }
          }
        },
        {
          "apiVersion": "ceph.rook.io/v1",
          "kind": "CephObjectStore",
          "metadata": {
            "name": "my-store"
          },
          "spec": {
            "metadataPool": {
              "replicated": {
                "size": 3
              }
            },
            "dataPool": {
              "replicated": {
                "size": 3
              }
            },
            "gateway": {
              "port": 80
            }
          }
        },
        {
          "apiVersion": "objectbucket.io/v1alpha1",
          "kind": "ObjectBucketClaim",
          "metadata": {
            "name": "photos"
          },
          "spec": {
            "storageClassName": "ceph-bucket",
            "generateBucketName": "photos",
            "additionalConfig": {
              "maxSize": "1G"
            }
          }
        }
      ]
    capabilities: Full Lifecycle
    categories: Storage
    containerImage: registry.example.com/daytwo-operator:0.2.0
    description: Runs Ceph from Rook's resources
  name: daytwo-operator-ceph.v0.2.0
spec:
  customresourcedefinitions:
    owned:
    - description: A CephCluster, reconciled by daytwo.operators.
      displayName: CephCluster
      kind: CephCluster
      name: cephclusters.ceph.rook.io
      version: v1
    - description: A CephBlockPool, reconciled by daytwo.operators.
      displayName: CephBlockPool
      kind: CephBlockPool
      name: cephblockpools.ceph.rook.io
      version: v1
    - description: A CephFilesystem, reconciled by daytwo.operators.
      displayName: CephFilesystem
      kind: CephFilesystem
      name: cephfilesystems.ceph.rook.io
      version: v1
    - description: A CephFilesystemSubVolumeGroup, reconciled by daytwo.operators.
      displayName: CephFilesystemSubVolumeGroup
      kind: CephFilesystemSubVolumeGroup
      name: cephfilesystemsubvolumegroups.ceph.rook.io
      version: v1
    - description: A CephObjectStore, reconciled by daytwo.operators.
      displayName: CephObjectStore
      kind: CephObjectStore
      name: cephobjectstores.ceph.rook.io
      version: v1
    - description: A CephObjectStoreUser, reconciled by daytwo.operators.
      displayName: CephObjectStoreUser
      kind: CephObjectStoreUser
      name: cephobjectstoreusers.ceph.rook.io
      version: v1
    - description: A CephClient, reconciled by daytwo.operators.
      displayName: CephClient
      kind: CephClient
      name: cephclients.ceph.rook.io
      version: v1
    - description: A ObjectBucketClaim, reconciled by daytwo.operators.
      displayName: ObjectBucketClaim
      kind: ObjectBucketClaim
      name: objectbucketclaims.objectbucket.io
      version: v1alpha1
  description: Runs Ceph from Rook's resources, with the Ansible collection daytwo.operators. It owns the same CRDs as Rook, so it cannot be installed beside that.
  displayName: daytwo.operators for Ceph
  icon:
  - base64data: PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHZpZXdCb3g9IjAgMCA2NCA2NCI+PHJlY3Qgd2lkdGg9IjY0IiBoZWlnaHQ9IjY0IiByeD0iMTIiIGZpbGw9IiMxZjRlNzkiLz48Y2lyY2xlIGN4PSIzMiIgY3k9IjMyIiByPSIxNCIgZmlsbD0iI2ZmZDE2NiIvPjwvc3ZnPg==
    mediatype: image/svg+xml
  install:
    spec:
      clusterPermissions:
      - rules:
        - apiGroups:
          - ''
          resources:
          - events
          verbs:
          - create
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
          - persistentvolumeclaims
          verbs:
          - get
          - list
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
          - persistentvolumes
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - watch
        - apiGroups:
          - authentication.k8s.io
          resources:
          - tokenreviews
          verbs:
          - create
        - apiGroups:
          - authorization.k8s.io
          resources:
          - subjectaccessreviews
          verbs:
          - create
        - apiGroups:
          - rbac.authorization.k8s.io
          resources:
          - clusterrolebindings
          - clusterroles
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
        serviceAccountName: daytwo-operator-ceph
      deployments:
      - label:
          app.kubernetes.io/name: daytwo-operator-ceph
          app.kubernetes.io/part-of: daytwo-operator
        name: daytwo-operator-ceph
        spec:
          replicas: 1
          selector:
            matchLabels:
              app.kubernetes.io/name: daytwo-operator-ceph
          strategy:
            type: Recreate
          template:
            metadata:
              labels:
                app.kubernetes.io/name: daytwo-operator-ceph
                app.kubernetes.io/part-of: daytwo-operator
            spec:
              containers:
              - env:
                - name: WATCH_NAMESPACE
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.annotations['olm.targetNamespaces']
                - name: KINDS
                  value: CephCluster,CephBlockPool,CephFilesystem,CephFilesystemSubVolumeGroup,CephObjectStore,CephObjectStoreUser,CephClient,ObjectBucketClaim
                - name: OPERATOR_NAME
                  value: daytwo-operator-ceph
                - name: POD_NAMESPACE
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.namespace
                image: registry.example.com/daytwo-operator:0.2.0
                livenessProbe:
                  httpGet:
                    path: /healthz
                    port: health
                  periodSeconds: 20
                  timeoutSeconds: 5
                name: operator
                ports:
                - containerPort: 8383
                  name: metrics
                - containerPort: 6789
                  name: health
                - containerPort: 9443
                  name: webhook
                readinessProbe:
                  httpGet:
                    path: /readyz
                    port: health
                  periodSeconds: 3
                  timeoutSeconds: 3
                resources:
                  limits:
                    memory: 1536Mi
                  requests:
                    cpu: 200m
                    memory: 384Mi
                securityContext:
                  allowPrivilegeEscalation: false
                  capabilities:
                    drop:
                    - ALL
                  readOnlyRootFilesystem: true
                volumeMounts:
                - mountPath: /tmp
                  name: tmp
                - mountPath: /etc/daytwo
                  name: settings
                  readOnly: true
              enableServiceLinks: false
              securityContext:
                runAsNonRoot: true
                seccompProfile:
                  type: RuntimeDefault
              serviceAccountName: daytwo-operator-ceph
              terminationGracePeriodSeconds: 10
              volumes:
              - emptyDir: {}
                name: tmp
              - configMap:
                  name: daytwo-operator
                  optional: true
                name: settings
      permissions:
      - rules:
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
        serviceAccountName: daytwo-operator-ceph
    strategy: deployment
  installModes:
  - supported: true
    type: OwnNamespace
  - supported: true
    type: SingleNamespace
  - supported: true
    type: MultiNamespace
  - supported: true
    type: AllNamespaces
  keywords:
  - ansible
  - ceph
  maturity: alpha
  minKubeVersion: 1.30.0
  provider:
    name: The daytwo.operators contributors
  relatedImages:
  - image: registry.example.com/daytwo-operator:0.2.0
    name: operator
  version: 0.2.0
  webhookdefinitions:
  - admissionReviewVersions:
    - v1
    containerPort: 443
    deploymentName: daytwo-operator-ceph
    failurePolicy: Ignore
    generateName: ceph.validate.daytwo.io
    rules:
    - apiGroups:
      - ceph.rook.io
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - cephclusters
    - apiGroups:
      - ceph.rook.io
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - cephblockpools
    - apiGroups:
      - ceph.rook.io
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - cephfilesystems
    - apiGroups:
      - ceph.rook.io
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - cephfilesystemsubvolumegroups
    - apiGroups:
      - ceph.rook.io
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - cephobjectstores
    - apiGroups:
      - ceph.rook.io
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - cephobjectstoreusers
    - apiGroups:
      - ceph.rook.io
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - cephclients
    - apiGroups:
      - objectbucket.io
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      resources:
      - objectbucketclaims
    sideEffects: None
    targetPort: 9443
    timeoutSeconds: 10
    type: ValidatingAdmissionWebhook
    webhookPath: /validate

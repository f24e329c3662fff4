---
# Written by make docs.
image: registry.example.com/daytwo-operator-ceph-bundle:0.2.0
name: daytwo-operator-ceph.v0.2.0
package: daytwo-operator-ceph
properties:
- type: olm.package
  value:
    packageName: daytwo-operator-ceph
    version: 0.2.0
- type: olm.gvk
  value:
    group: ceph.rook.io
    kind: CephCluster
    version: v1
- type: olm.gvk
  value:
    group: ceph.rook.io
    kind: CephBlockPool
    version: v1
- type: olm.gvk
  value:
    group: ceph.rook.io
    kind: CephFilesystem
    version: v1
- type: olm.gvk
  value:
    group: ceph.rook.io
    kind: CephFilesystemSubVolumeGroup
    version: v1
- type: olm.gvk
  value:
    group: ceph.rook.io
    kind: CephObjectStore
    version: v1
- type: olm.gvk
  value:
    group: ceph.rook.io
    kind: CephObjectStoreUser
    version: v1
- type: olm.gvk
  value:
    group: ceph.rook.io
    kind: CephClient
    version: v1
- type: olm.gvk
  value:
    group: objectbucket.io
    kind: ObjectBucketClaim
    version: v1alpha1
- type: olm.csv.metadata
  value:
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
    crdDescriptions:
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
- image: registry.example.com/daytwo-operator-ceph-bundle:0.2.0
  name: ''
- image: registry.example.com/daytwo-operator:0.2.0
  name: operator
schema: olm.bundle

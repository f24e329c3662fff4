---
# Written by make docs.
- finalizer:
    name: daytwo.io/teardown
    vars:
      daytwo_finalizing: true
  group: elasticweb.daytwo.io
  kind: ElasticWeb
  manageStatus: false
  playbook: playbooks/operator/reconcile.yml
  snakeCaseParameters: false
  vars:
    daytwo_finalizing: false
    daytwo_kind: ElasticWeb
  version: v1
  watchAnnotationsChanges: true
  watchDependentResources: false
- finalizer:
    name: daytwo.io/teardown
    vars:
      daytwo_finalizing: true
  group: ceph.rook.io
  kind: CephCluster
  manageStatus: false
  playbook: playbooks/operator/reconcile.yml
  snakeCaseParameters: false
  vars:
    daytwo_finalizing: false
    daytwo_kind: CephCluster
  version: v1
  watchAnnotationsChanges: true
  watchDependentResources: false
- finalizer:
    name: daytwo.io/teardown
    vars:
      daytwo_finalizing: true
  group: ceph.rook.io
  kind: CephBlockPool
  manageStatus: false
  playbook: playbooks/operator/reconcile.yml
  snakeCaseParameters: false
  vars:
    daytwo_finalizing: false
    daytwo_kind: CephBlockPool
  version: v1
  watchAnnotationsChanges: true
  watchDependentResources: false
- finalizer:
    name: daytwo.io/teardown
    vars:
      daytwo_finalizing: true
  group: ceph.rook.io
  kind: CephFilesystem
  manageStatus: false
  playbook: playbooks/operator/reconcile.yml
  snakeCaseParameters: false
  vars:
    daytwo_finalizing: false
    daytwo_kind: CephFilesystem
  version: v1
  watchAnnotationsChanges: true
  watchDependentResources: false
- finalizer:
    name: daytwo.io/teardown
    vars:
      daytwo_finalizing: true
  group: ceph.rook.io
  kind: CephFilesystemSubVolumeGroup
  manageStatus: false
  playbook: playbooks/operator/reconcile.yml
  snakeCaseParameters: false
  vars:
    daytwo_finalizing: false
    daytwo_kind: CephFilesystemSubVolumeGroup
  version: v1
  watchAnnotationsChanges: true
  watchDependentResources: false
- finalizer:
    name: daytwo.io/teardown
    vars:
      daytwo_finalizing: true
  group: ceph.rook.io
  kind: CephObjectStore
  manageStatus: false
  playbook: playbooks/operator/reconcile.yml
  snakeCaseParameters: false
  vars:
    daytwo_finalizing: false
    daytwo_kind: CephObjectStore
  version: v1
  watchAnnotationsChanges: true
  watchDependentResources: false
- finalizer:
    name: daytwo.io/teardown
    vars:
      daytwo_finalizing: true
  group: ceph.rook.io
  kind: CephObjectStoreUser
  manageStatus: false
  playbook: playbooks/operator/reconcile.yml
  snakeCaseParameters: false
  vars:
    daytwo_finalizing: false
    daytwo_kind: CephObjectStoreUser
  version: v1
  watchAnnotationsChanges: true
  watchDependentResources: false
- finalizer:
    name: daytwo.io/teardown
    vars:
      daytwo_finalizing: true
  group: ceph.rook.io
  kind: CephClient
  manageStatus: false
  playbook: playbooks/operator/reconcile.yml
  snakeCaseParameters: false
  vars:
    daytwo_finalizing: false
    daytwo_kind: CephClient
  version: v1
  watchAnnotationsChanges: true
  watchDependentResources: false
- finalizer:
    name: daytwo.io/teardown
    vars:
      daytwo_finalizing: true
  group: objectbucket.io
  kind: ObjectBucketClaim
  manageStatus: false
  playbook: playbooks/operator/reconcile.yml
  snakeCaseParameters: false
  vars:
    daytwo_finalizing: false
    daytwo_kind: ObjectBucketClaim
  version: v1alpha1
  watchAnnotationsChanges: true
  watchDependentResources: false
- finalizer:
    name: daytwo.io/teardown
    vars:
      daytwo_finalizing: true
  group: jaegertracing.io
  kind: Jaeger
  manageStatus: false
  playbook: playbooks/operator/reconcile.yml
  snakeCaseParameters: false
  vars:
    daytwo_finalizing: false
    daytwo_kind: Jaeger
  version: v1
  watchAnnotationsChanges: true
  watchDependentResources: false
- group: daytwo.io
  kind: SidecarSweep
  manageStatus: false
  playbook: playbooks/operator/reconcile.yml
  snakeCaseParameters: false
  vars:
    daytwo_finalizing: false
    daytwo_kind: SidecarSweep
  version: v1
  watchAnnotationsChanges: true
  watchDependentResources: false
- finalizer:
    name: daytwo.io/teardown
    vars:
      daytwo_finalizing: true
  group: mongodb.com
  kind: MongoDBOpsManager
  manageStatus: false
  playbook: playbooks/operator/reconcile.yml
  snakeCaseParameters: false
  vars:
    daytwo_finalizing: false
    daytwo_kind: MongoDBOpsManager
  version: v1
  watchAnnotationsChanges: true
  watchDependentResources: false

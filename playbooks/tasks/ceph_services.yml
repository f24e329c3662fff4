---
# Written by make docs.
- name: CephBlockPool
  ansible.builtin.import_role:
    name: daytwo.operators.ceph_block_pool
    rolespec_validate: false
  when: '"CephBlockPool" in daytwo_run.kinds'
- name: CephFilesystem
  ansible.builtin.import_role:
    name: daytwo.operators.ceph_filesystem
    rolespec_validate: false
  when: '"CephFilesystem" in daytwo_run.kinds'
- name: CephFilesystemSubVolumeGroup
  ansible.builtin.import_role:
    name: daytwo.operators.ceph_subvolume_group
    rolespec_validate: false
  when: '"CephFilesystemSubVolumeGroup" in daytwo_run.kinds'
- name: CephObjectStore
  ansible.builtin.import_role:
    name: daytwo.operators.ceph_object_store
    rolespec_validate: false
  when: '"CephObjectStore" in daytwo_run.kinds'
- name: CephObjectStoreUser
  ansible.builtin.import_role:
    name: daytwo.operators.ceph_object_user
    rolespec_validate: false
  when: '"CephObjectStoreUser" in daytwo_run.kinds'
- name: CephClient
  ansible.builtin.import_role:
    name: daytwo.operators.ceph_client
    rolespec_validate: false
  when: '"CephClient" in daytwo_run.kinds'
- name: ObjectBucketClaim
  ansible.builtin.import_role:
    name: daytwo.operators.ceph_bucket_claim
    rolespec_validate: false
  when: '"ObjectBucketClaim" in daytwo_run.kinds'

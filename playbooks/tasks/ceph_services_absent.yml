---
# Written by make docs.
- name: ObjectBucketClaim
  ansible.builtin.import_role:
    name: daytwo.operators.ceph_bucket_claim
    rolespec_validate: false
  vars:
    ceph_state: absent
  when: '"ObjectBucketClaim" in daytwo_run.kinds'
- name: CephClient
  ansible.builtin.import_role:
    name: daytwo.operators.ceph_client
    rolespec_validate: false
  vars:
    ceph_state: absent
  when: '"CephClient" in daytwo_run.kinds'
- name: CephObjectStoreUser
  ansible.builtin.import_role:
    name: daytwo.operators.ceph_object_user
    rolespec_validate: false
  vars:
    ceph_state: absent
  when: '"CephObjectStoreUser" in daytwo_run.kinds'
- name: CephObjectStore
  ansible.builtin.import_role:
    name: daytwo.operators.ceph_object_store
    rolespec_validate: false
  vars:
    ceph_state: absent
  when: '"CephObjectStore" in daytwo_run.kinds'
- name: CephFilesystemSubVolumeGroup
  ansible.builtin.import_role:
    name: daytwo.operators.ceph_subvolume_group
    rolespec_validate: false
  vars:
    ceph_state: absent
  when: '"CephFilesystemSubVolumeGroup" in daytwo_run.kinds'
- name: CephFilesystem
  ansible.builtin.import_role:
    name: daytwo.operators.ceph_filesystem
    rolespec_validate: false
  vars:
    ceph_state: absent
  when: '"CephFilesystem" in daytwo_run.kinds'
- name: CephBlockPool
  ansible.builtin.import_role:
    name: daytwo.operators.ceph_block_pool
    rolespec_validate: false
  vars:
    ceph_state: absent
  when: '"CephBlockPool" in daytwo_run.kinds'

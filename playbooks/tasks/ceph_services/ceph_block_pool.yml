---
# Written by make docs.
- name: CephBlockPool
  ansible.builtin.import_role:
    name: daytwo.operators.ceph_block_pool
    rolespec_validate: false

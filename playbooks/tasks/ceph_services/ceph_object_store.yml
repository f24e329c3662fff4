---
# Written by make docs.
- name: CephObjectStore
  ansible.builtin.import_role:
    name: daytwo.operators.ceph_object_store
    rolespec_validate: false

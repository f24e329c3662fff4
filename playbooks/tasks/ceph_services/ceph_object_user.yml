---
# Written by make docs.
- name: CephObjectStoreUser
  ansible.builtin.import_role:
    name: daytwo.operators.ceph_object_user
    rolespec_validate: false

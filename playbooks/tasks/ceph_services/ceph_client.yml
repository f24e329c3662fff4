---
# Written by make docs.
- name: CephClient
  ansible.builtin.import_role:
    name: daytwo.operators.ceph_client
    rolespec_validate: false

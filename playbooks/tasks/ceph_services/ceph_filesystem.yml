---
# Written by make docs.
- name: CephFilesystem
  ansible.builtin.import_role:
    name: daytwo.operators.ceph_filesystem
    rolespec_validate: false

---
- name: Ceph
  ansible.builtin.import_role: {name: daytwo.operators.ceph_teardown, rolespec_validate: false}

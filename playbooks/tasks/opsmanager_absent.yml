---
- name: Ops Manager
  ansible.builtin.import_role: {name: daytwo.operators.opsmanager_teardown, rolespec_validate: false}

---
- name: Sidecars
  ansible.builtin.import_role: {name: daytwo.operators.jaeger_sidecars, rolespec_validate: false}

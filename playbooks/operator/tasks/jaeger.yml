---
# Sidecars are the work of the SidecarSweep.
- name: Version and storage
  ansible.builtin.import_role: {name: daytwo.operators.jaeger_storage, rolespec_validate: false}

- name: Servers
  ansible.builtin.import_role: {name: daytwo.operators.jaeger_servers, rolespec_validate: false}

---
- name: Say what is wrong
  ansible.builtin.import_playbook: daytwo.operators.doctor

---
- name: Show what apply would do
  ansible.builtin.import_playbook: daytwo.operators.plan

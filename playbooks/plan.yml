---
- name: Show what apply would do
  hosts: "{{ lookup('daytwo.operators.clusters') }}"
  serial: 1
  gather_facts: false
  vars:
    ansible_connection: local
    daytwo_playbook: plan
  tasks:
    - name: Plan
      daytwo.operators.plan_info:
        manifests: "{{ manifests | default('') }}"
        ceph_chart_values: "{{ ceph_chart_values | default(omit) }}"
        target_namespace: "{{ target_namespace | default(omit) }}"
        manifest_set: "{{ manifest_set | default(omit) }}"
        prune: "{{ prune | default(omit) }}"
        dest: "{{ dest | default(omit) }}"
        fail_on_changes: "{{ fail_on_changes | default(omit) }}"

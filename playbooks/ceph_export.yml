---
- name: Save Ceph's keys and stored state
  hosts: localhost
  connection: local
  gather_facts: false
  module_defaults:
    group/daytwo.operators.k8s:
      kubeconfig: "{{ kubeconfig | default(omit) }}"
      context: "{{ context | default(omit) }}"
  tasks:
    - name: Export
      daytwo.operators.ceph_export:
        manifests: "{{ manifests | default('') }}"
        ceph_chart_values: "{{ ceph_chart_values | default(omit) }}"
        target_namespace: "{{ target_namespace | default(omit) }}"
        dest: "{{ dest | default('') }}"

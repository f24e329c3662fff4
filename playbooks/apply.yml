---
- name: Apply the manifests
  hosts: "{{ lookup('daytwo.operators.clusters') }}"
  serial: 1
  gather_facts: false
  vars:
    ansible_connection: local
    daytwo_playbook: apply
    daytwo_reference: "{{ daytwo_run.reference }}"
  tasks:
    - name: Read and check the manifests
      daytwo.operators.apply_start:
        manifests: "{{ manifests | default('') }}"
        ceph_chart_values: "{{ ceph_chart_values | default(omit) }}"
        target_namespace: "{{ target_namespace | default(omit) }}"
        manifest_set: "{{ manifest_set | default(omit) }}"
        prune: "{{ prune | default(omit) }}"
        plan_file: "{{ plan_file | default(omit) }}"
      register: daytwo_run

    - name: Apply
      ansible.builtin.import_tasks: tasks/apply_resources.yml

    - name: Finish
      ansible.builtin.import_tasks: tasks/finish.yml

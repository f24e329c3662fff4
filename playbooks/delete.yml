---
- name: Delete what the manifests name
  hosts: "{{ lookup('daytwo.operators.clusters') }}"
  serial: 1
  gather_facts: false
  vars:
    ansible_connection: local
    daytwo_playbook: delete
    daytwo_reference: "{{ daytwo_run.reference }}"
  tasks:
    - name: Read the manifests
      daytwo.operators.run_start:
        manifests: "{{ manifests | default('') }}"
        ceph_chart_values: "{{ ceph_chart_values | default(omit) }}"
        target_namespace: "{{ target_namespace | default(omit) }}"
        validate_specs: false
      register: daytwo_run

    - name: Delete
      ansible.builtin.import_tasks: tasks/delete_resources.yml

    - name: Sets
      ansible.builtin.import_tasks: tasks/leave_sets.yml

    - name: Finish
      ansible.builtin.import_tasks: tasks/finish.yml

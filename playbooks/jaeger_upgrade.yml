---
- name: Take Jaegers that pin no version to the collection's default
  hosts: "{{ lookup('daytwo.operators.clusters') }}"
  serial: 1
  gather_facts: false
  vars:
    ansible_connection: local
    daytwo_playbook: jaeger_upgrade
    daytwo_reference: "{{ daytwo_run.reference }}"
    jaeger_move: upgrade
  tasks:
    - name: Read and check the manifests
      daytwo.operators.run_start:
        manifests: "{{ manifests | default('') }}"
        target_namespace: "{{ target_namespace | default(omit) }}"
      register: daytwo_run

    - name: Jaeger
      ansible.builtin.import_tasks: tasks/jaeger_steps.yml

    - name: Finish
      ansible.builtin.import_tasks: tasks/finish.yml

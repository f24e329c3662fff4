---
- name: Take Ops Manager and its application database to the manifests' versions
  hosts: "{{ lookup('daytwo.operators.clusters') }}"
  serial: 1
  gather_facts: false
  vars:
    ansible_connection: local
    daytwo_playbook: opsmanager_upgrade
    daytwo_reference: "{{ daytwo_run.reference }}"
  tasks:
    - name: Read and check the manifests
      daytwo.operators.run_start:
        manifests: "{{ manifests | default('') }}"
        target_namespace: "{{ target_namespace | default(omit) }}"
      register: daytwo_run

    - name: Application database, application, daemons
      ansible.builtin.import_tasks: tasks/opsmanager_steps.yml

    - name: Finish
      ansible.builtin.import_tasks: tasks/finish.yml

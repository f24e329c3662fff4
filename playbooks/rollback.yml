---
- name: Apply an earlier spec of a resource
  hosts: "{{ lookup('daytwo.operators.clusters') }}"
  serial: 1
  gather_facts: false
  vars:
    ansible_connection: local
    daytwo_playbook: rollback
    daytwo_reference: "{{ daytwo_run.reference }}"
  tasks:
    - name: Read and check the earlier spec
      daytwo.operators.rollback_start:
        resource: "{{ resource | default('') }}"
        revision: "{{ revision | default(omit) }}"
        dest: "{{ dest | default(omit) }}"
      register: daytwo_run

    - name: Apply
      ansible.builtin.import_tasks: tasks/apply_resources.yml

    - name: Finish
      ansible.builtin.import_tasks: tasks/finish.yml

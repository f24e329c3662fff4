---
- name: Show the specs that a resource has accepted
  hosts: "{{ lookup('daytwo.operators.clusters') }}"
  serial: 1
  gather_facts: false
  vars:
    ansible_connection: local
    daytwo_playbook: history
  tasks:
    - name: History
      daytwo.operators.history_info:
        resource: "{{ resource | default('') }}"

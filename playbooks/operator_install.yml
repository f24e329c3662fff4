---
- name: Install the operator
  hosts: "{{ lookup('daytwo.operators.clusters') }}"
  serial: 1
  gather_facts: false
  vars:
    ansible_connection: local
    daytwo_playbook: operator_install
  tasks:
    - name: Install the operator
      ansible.builtin.import_role:
        name: daytwo.operators.operator_install

    - name: Publish the result as daytwo_status
      ansible.builtin.set_stats:
        aggregate: false
        per_host: "{{ ansible_play_hosts_all | length > 1 }}"
        data:
          daytwo_status: "{{ daytwo_result.resources }}"

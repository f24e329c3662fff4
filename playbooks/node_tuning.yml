---
- name: Set the CPU Manager and Topology Manager policies of a pool
  hosts: "{{ lookup('daytwo.operators.clusters') }}"
  serial: 1
  gather_facts: false
  vars:
    ansible_connection: local
    daytwo_playbook: node_tuning
  tasks:
    - name: Set the CPU Manager and Topology Manager policies of a pool
      ansible.builtin.import_role:
        name: daytwo.operators.node_tuning

    - name: Publish the result as daytwo_status
      ansible.builtin.set_stats:
        aggregate: false
        per_host: "{{ ansible_play_hosts_all | length > 1 }}"
        data:
          daytwo_status: "{{ daytwo_result.resources }}"

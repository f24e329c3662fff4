---
- name: Report each node's policies and devices
  hosts: "{{ lookup('daytwo.operators.clusters') }}"
  serial: 1
  gather_facts: false
  vars:
    ansible_connection: local
    daytwo_playbook: node_report
  tasks:
    - name: Ask the kubelets
      daytwo.operators.node_tuning_info:
        from_variables: true
      register: daytwo_result

    - name: Publish the result as daytwo_status
      ansible.builtin.set_stats:
        aggregate: false
        per_host: "{{ ansible_play_hosts_all | length > 1 }}"
        data:
          daytwo_status: "{{ daytwo_result.nodes }}"

---
- name: Install or upgrade an operator through OLM
  hosts: "{{ lookup('daytwo.operators.clusters') }}"
  serial: 1
  gather_facts: false
  vars:
    ansible_connection: local
    daytwo_playbook: olm_operator
  tasks:
    - name: Install or upgrade an operator through OLM
      ansible.builtin.import_role:
        name: daytwo.operators.olm_operator

    - name: Publish the result as daytwo_status
      ansible.builtin.set_stats:
        aggregate: false
        per_host: "{{ ansible_play_hosts_all | length > 1 }}"
        data:
          daytwo_status: "{{ daytwo_result.resources }}"

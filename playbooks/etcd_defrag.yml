---
- name: Defragment etcd one member at a time
  hosts: "{{ lookup('daytwo.operators.clusters') }}"
  serial: 1
  gather_facts: false
  vars:
    ansible_connection: local
    daytwo_playbook: etcd_defrag
  tasks:
    - name: Defragment etcd one member at a time
      ansible.builtin.import_role:
        name: daytwo.operators.etcd_defrag

    - name: Publish the result as daytwo_status
      ansible.builtin.set_stats:
        aggregate: false
        per_host: "{{ ansible_play_hosts_all | length > 1 }}"
        data:
          daytwo_status: "{{ daytwo_result.resources }}"

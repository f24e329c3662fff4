---
- name: Apply the LVMClusters among the manifests
  hosts: "{{ lookup('daytwo.operators.clusters') }}"
  serial: 1
  gather_facts: false
  vars:
    ansible_connection: local
    daytwo_playbook: lvm_storage
  tasks:
    - name: Apply the LVMClusters among the manifests
      ansible.builtin.import_role:
        name: daytwo.operators.lvm_storage

    - name: Publish the result as daytwo_status
      ansible.builtin.set_stats:
        aggregate: false
        per_host: "{{ ansible_play_hosts_all | length > 1 }}"
        data:
          daytwo_status: "{{ daytwo_result.resources }}"

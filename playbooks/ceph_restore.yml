---
- name: Put Ceph's exported keys and state back
  hosts: "{{ lookup('daytwo.operators.clusters') }}"
  serial: 1
  gather_facts: false
  vars:
    ansible_connection: local
    daytwo_playbook: ceph_restore
  tasks:
    - name: Restore
      daytwo.operators.ceph_restore:
        manifests: "{{ manifests | default('') }}"

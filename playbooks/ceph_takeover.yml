---
- name: Take a Ceph cluster over from Rook
  hosts: "{{ lookup('daytwo.operators.clusters') }}"
  serial: 1
  gather_facts: false
  vars:
    ansible_connection: local
    daytwo_playbook: ceph_takeover
  tasks:
    - name: Take over
      daytwo.operators.ceph_takeover:
        from_variables: true

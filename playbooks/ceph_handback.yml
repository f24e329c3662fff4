---
- name: Give a Ceph cluster to Rook
  hosts: "{{ lookup('daytwo.operators.clusters') }}"
  serial: 1
  gather_facts: false
  vars:
    ansible_connection: local
    daytwo_playbook: ceph_handback
  tasks:
    - name: Hand back
      daytwo.operators.ceph_handback:
        from_variables: true

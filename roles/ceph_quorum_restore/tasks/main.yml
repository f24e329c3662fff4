---
- name: Restore the quorum
  daytwo.operators.ceph_quorum_restore:
    from_variables: true

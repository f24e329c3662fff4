---
- name: Begin or end the maintenance
  daytwo.operators.ceph_maintenance:
    from_variables: true

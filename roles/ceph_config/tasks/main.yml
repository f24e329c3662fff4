---
- name: Set Ceph's options
  daytwo.operators.ceph_config:
    from_variables: true

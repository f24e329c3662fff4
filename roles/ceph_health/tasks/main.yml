---
- name: Wait until Ceph serves
  daytwo.operators.ceph_health:
    from_variables: true

---
- name: Replace old keys
  daytwo.operators.ceph_keys:
    from_variables: true

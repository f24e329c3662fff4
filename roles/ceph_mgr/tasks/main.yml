---
- name: Run the managers
  daytwo.operators.ceph_mgr:
    from_variables: true

---
- name: Delete the daemons
  daytwo.operators.ceph_teardown:
    from_variables: true

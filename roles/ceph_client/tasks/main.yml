---
# Written by make docs.
- name: Keep Ceph users
  daytwo.operators.ceph_client:
    from_variables: true

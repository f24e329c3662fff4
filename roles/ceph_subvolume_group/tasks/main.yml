---
# Written by make docs.
- name: Keep subvolume groups
  daytwo.operators.ceph_subvolume_group:
    from_variables: true

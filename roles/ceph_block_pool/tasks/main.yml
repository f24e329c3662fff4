---
# Written by make docs.
- name: Keep pools for block storage
  daytwo.operators.ceph_block_pool:
    from_variables: true

---
- name: Run the metadata servers
  daytwo.operators.ceph_mds:
    from_variables: true

---
# Written by make docs.
- name: Keep file systems and their metadata servers
  daytwo.operators.ceph_filesystem:
    from_variables: true

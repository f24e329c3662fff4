---
# Establish a Ceph cluster's version and keys.
- name: Ask the image for its version
  daytwo.operators.ceph_version:
    from_variables: true

- name: Store the fsid and keys
  daytwo.operators.ceph_identity:
    from_variables: true

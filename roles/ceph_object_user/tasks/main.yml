---
# Written by make docs.
- name: Keep S3 users
  daytwo.operators.ceph_object_user:
    from_variables: true

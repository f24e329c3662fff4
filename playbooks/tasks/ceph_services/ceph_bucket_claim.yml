---
# Written by make docs.
- name: ObjectBucketClaim
  ansible.builtin.import_role:
    name: daytwo.operators.ceph_bucket_claim
    rolespec_validate: false

---
# Written by make docs.
- name: Keep buckets for claims
  daytwo.operators.ceph_bucket_claim:
    from_variables: true

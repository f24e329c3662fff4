---
# Written by make docs.
- name: Keep object stores and their gateways
  daytwo.operators.ceph_object_store:
    from_variables: true

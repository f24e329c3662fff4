---
- name: Run the gateways
  daytwo.operators.ceph_rgw:
    from_variables: true

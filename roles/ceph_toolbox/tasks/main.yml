---
- name: Run the toolbox
  daytwo.operators.ceph_toolbox:
    from_variables: true

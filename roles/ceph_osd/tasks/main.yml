---
- name: Run the OSDs
  daytwo.operators.ceph_osd:
    from_variables: true

---
- name: Take the OSD out
  daytwo.operators.ceph_replace_osd:
    from_variables: true

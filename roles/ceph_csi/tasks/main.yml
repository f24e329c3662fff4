---
- name: Publish the monitors for CSI
  daytwo.operators.ceph_csi:
    from_variables: true

---
- name: Deploy the CSI drivers
  daytwo.operators.ceph_csi_drivers:
    from_variables: true

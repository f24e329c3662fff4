---
- name: Ceph's CSI drivers
  ansible.builtin.import_role: {name: daytwo.operators.ceph_csi_drivers, rolespec_validate: false}

---
- name: Ceph
  ansible.builtin.import_tasks: ../../tasks/ceph_steps.yml

- name: CSI drivers
  ansible.builtin.import_tasks: ../../tasks/ceph_csi_drivers.yml

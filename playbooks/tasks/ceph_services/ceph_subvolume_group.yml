---
# Written by make docs.
- name: CephFilesystemSubVolumeGroup
  ansible.builtin.import_role:
    name: daytwo.operators.ceph_subvolume_group
    rolespec_validate: false

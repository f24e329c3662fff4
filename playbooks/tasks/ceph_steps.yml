---
# The modules check their own arguments, so the roles' check would only cost a task each.
- name: Version and keys
  ansible.builtin.import_role: {name: daytwo.operators.ceph_identity, rolespec_validate: false}

- name: Monitors
  ansible.builtin.import_role: {name: daytwo.operators.ceph_mon, rolespec_validate: false}

- name: Options
  ansible.builtin.import_role: {name: daytwo.operators.ceph_config, rolespec_validate: false}

# Early, since the monitors may have new addresses and a later step may fail.
- name: CSI
  ansible.builtin.import_role: {name: daytwo.operators.ceph_csi, rolespec_validate: false}

- name: Managers
  ansible.builtin.import_role: {name: daytwo.operators.ceph_mgr, rolespec_validate: false}

- name: OSDs
  ansible.builtin.import_role: {name: daytwo.operators.ceph_osd, rolespec_validate: false}

- name: Metadata servers
  ansible.builtin.import_role: {name: daytwo.operators.ceph_mds, rolespec_validate: false}

- name: Gateways
  ansible.builtin.import_role: {name: daytwo.operators.ceph_rgw, rolespec_validate: false}

- name: New keys
  ansible.builtin.import_role: {name: daytwo.operators.ceph_keys, rolespec_validate: false}

- name: Crash reports and alerts
  ansible.builtin.import_role: {name: daytwo.operators.ceph_monitoring, rolespec_validate: false}

- name: Dashboard
  ansible.builtin.import_role: {name: daytwo.operators.ceph_dashboard, rolespec_validate: false}

- name: Toolbox
  ansible.builtin.import_role: {name: daytwo.operators.ceph_toolbox, rolespec_validate: false}

- name: Health
  ansible.builtin.import_role: {name: daytwo.operators.ceph_health, rolespec_validate: false}

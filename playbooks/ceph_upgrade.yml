---
- name: Upgrade Ceph to the image in the manifest
  hosts: "{{ lookup('daytwo.operators.clusters') }}"
  serial: 1
  gather_facts: false
  vars:
    ansible_connection: local
    daytwo_playbook: ceph_upgrade
    daytwo_reference: "{{ daytwo_run.reference }}"
  tasks:
    - name: Read and check the manifests
      daytwo.operators.run_start:
        manifests: "{{ manifests | default('') }}"
        ceph_chart_values: "{{ ceph_chart_values | default(omit) }}"
        target_namespace: "{{ target_namespace | default(omit) }}"
      register: daytwo_run

    - name: Plan, approval and pause
      ansible.builtin.import_role: {name: daytwo.operators.ceph_upgrade_plan, rolespec_validate: false}
    - name: Pull the image and read its version
      ansible.builtin.import_role: {name: daytwo.operators.ceph_identity, rolespec_validate: false}
    - name: MON
      ansible.builtin.import_role: {name: daytwo.operators.ceph_mon, rolespec_validate: false}
    - name: Tell the CSI drivers of the monitors
      ansible.builtin.import_role: {name: daytwo.operators.ceph_csi, rolespec_validate: false}
    - name: MGR
      ansible.builtin.import_role: {name: daytwo.operators.ceph_mgr, rolespec_validate: false}
    - name: OSD
      ansible.builtin.import_role: {name: daytwo.operators.ceph_osd, rolespec_validate: false}
    - name: MDS
      ansible.builtin.import_role: {name: daytwo.operators.ceph_mds, rolespec_validate: false}
    - name: RGW
      ansible.builtin.import_role: {name: daytwo.operators.ceph_rgw, rolespec_validate: false}
    - name: Keys that the new release rejects
      ansible.builtin.import_role: {name: daytwo.operators.ceph_keys, rolespec_validate: false}
    - name: Toolbox
      ansible.builtin.import_role: {name: daytwo.operators.ceph_toolbox, rolespec_validate: false}
    - name: Health
      ansible.builtin.import_role: {name: daytwo.operators.ceph_health, rolespec_validate: false}
    - name: Finish
      ansible.builtin.import_tasks: tasks/finish.yml

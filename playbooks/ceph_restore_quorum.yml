---
- name: Restore Ceph's quorum from one monitor
  hosts: "{{ lookup('daytwo.operators.clusters') }}"
  serial: 1
  gather_facts: false
  vars:
    ansible_connection: local
    daytwo_playbook: ceph_restore_quorum
    daytwo_reference: "{{ daytwo_run.reference }}"
  tasks:
    - name: Read what was last applied
      daytwo.operators.run_start:
        manifests: "{{ manifests | default('') }}"
        ceph_chart_values: "{{ ceph_chart_values | default(omit) }}"
        target_namespace: "{{ target_namespace | default(omit) }}"
        use_accepted_specs: true
      register: daytwo_run

    - name: One monitor alone
      ansible.builtin.import_role: {name: daytwo.operators.ceph_quorum_restore, rolespec_validate: false}
    - name: New monitors beside it
      ansible.builtin.import_role: {name: daytwo.operators.ceph_mon, rolespec_validate: false}
    - name: CSI
      ansible.builtin.import_role: {name: daytwo.operators.ceph_csi, rolespec_validate: false}
    - name: Finish
      ansible.builtin.import_tasks: tasks/finish.yml

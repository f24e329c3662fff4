---
- name: Rebuild Ceph from what is on its nodes
  hosts: "{{ lookup('daytwo.operators.clusters') }}"
  serial: 1
  gather_facts: false
  vars:
    ansible_connection: local
    daytwo_playbook: ceph_recover
    daytwo_reference: "{{ daytwo_run.reference }}"
  tasks:
    - name: Read and check the manifests
      daytwo.operators.run_start:
        manifests: "{{ manifests | default('') }}"
        ceph_chart_values: "{{ ceph_chart_values | default(omit) }}"
        target_namespace: "{{ target_namespace | default(omit) }}"
      register: daytwo_run

    - name: Apply the ordinary objects
      daytwo.operators.objects:
        from_variables: true
      when: daytwo_run.object_count > 0 and confirm_restore is defined

    - name: The keys, the record and one monitor's store
      daytwo.operators.ceph_recover:
        from_variables: true
      register: daytwo_recovery

    # The steps of apply. Those that wait for a file system come after the step that brings it back.
    - name: Start the cluster
      when: daytwo_recovery.goes_on | default(false)
      block:
        - name: Keyrings
          ansible.builtin.import_role: {name: daytwo.operators.ceph_identity, rolespec_validate: false}
        - name: Monitors
          ansible.builtin.import_role: {name: daytwo.operators.ceph_mon, rolespec_validate: false}
        - name: Options
          ansible.builtin.import_role: {name: daytwo.operators.ceph_config, rolespec_validate: false}
        - name: CSI
          ansible.builtin.import_role: {name: daytwo.operators.ceph_csi, rolespec_validate: false}
        - name: Managers
          ansible.builtin.import_role: {name: daytwo.operators.ceph_mgr, rolespec_validate: false}
        - name: OSDs
          ansible.builtin.import_role: {name: daytwo.operators.ceph_osd, rolespec_validate: false}
        - name: Crash reports and alerts
          ansible.builtin.import_role: {name: daytwo.operators.ceph_monitoring, rolespec_validate: false}
        - name: Dashboard
          ansible.builtin.import_role: {name: daytwo.operators.ceph_dashboard, rolespec_validate: false}
        - name: Toolbox
          ansible.builtin.import_role: {name: daytwo.operators.ceph_toolbox, rolespec_validate: false}
        - name: Pools, file systems, stores, users and buckets
          daytwo.operators.ceph_recover_services:
            from_variables: true
        - name: Metadata servers
          ansible.builtin.import_role: {name: daytwo.operators.ceph_mds, rolespec_validate: false}
        - name: Gateways
          ansible.builtin.import_role: {name: daytwo.operators.ceph_rgw, rolespec_validate: false}
        - name: New keys
          ansible.builtin.import_role: {name: daytwo.operators.ceph_keys, rolespec_validate: false}
        - name: Health
          ansible.builtin.import_role: {name: daytwo.operators.ceph_health, rolespec_validate: false}

    - name: Volumes
      daytwo.operators.ceph_volumes:
        from_variables: true

    - name: Finish
      ansible.builtin.import_tasks: tasks/finish.yml

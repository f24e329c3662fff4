---
- name: Replace the disk of an OSD
  hosts: "{{ lookup('daytwo.operators.clusters') }}"
  serial: 1
  gather_facts: false
  vars:
    ansible_connection: local
    daytwo_playbook: ceph_replace_osd
    daytwo_reference: "{{ daytwo_run.reference }}"
  tasks:
    - name: Read what was last applied
      daytwo.operators.run_start:
        manifests: "{{ manifests | default('') }}"
        ceph_chart_values: "{{ ceph_chart_values | default(omit) }}"
        target_namespace: "{{ target_namespace | default(omit) }}"
        use_accepted_specs: true
      register: daytwo_run

    - name: Keys and programs
      ansible.builtin.import_role: {name: daytwo.operators.ceph_identity, rolespec_validate: false}
    - name: The old OSD
      ansible.builtin.import_role: {name: daytwo.operators.ceph_replace_osd, rolespec_validate: false}
    - name: The new disk
      ansible.builtin.import_role: {name: daytwo.operators.ceph_osd, rolespec_validate: false}
    - name: Health
      ansible.builtin.import_role: {name: daytwo.operators.ceph_health, rolespec_validate: false}
    - name: Finish
      ansible.builtin.import_tasks: tasks/finish.yml

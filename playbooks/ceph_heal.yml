---
- name: Heal Ceph, by the specs that it last accepted
  hosts: "{{ lookup('daytwo.operators.clusters') }}"
  serial: 1
  gather_facts: false
  vars:
    ansible_connection: local
    daytwo_playbook: ceph_heal
    daytwo_reference: "{{ daytwo_run.reference }}"
  tasks:
    - name: Read what was last applied
      daytwo.operators.run_start:
        manifests: "{{ manifests | default('') }}"
        ceph_chart_values: "{{ ceph_chart_values | default(omit) }}"
        target_namespace: "{{ target_namespace | default(omit) }}"
        use_accepted_specs: true
      register: daytwo_run

    - name: Ceph
      ansible.builtin.import_tasks: tasks/ceph_steps.yml

    - name: CSI drivers
      ansible.builtin.import_role: {name: daytwo.operators.ceph_csi_drivers, rolespec_validate: false}

    - name: Finish
      ansible.builtin.import_tasks: tasks/finish.yml

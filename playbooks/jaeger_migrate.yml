---
- name: Move Jaegers to v2
  hosts: "{{ lookup('daytwo.operators.clusters') }}"
  serial: 1
  gather_facts: false
  vars:
    ansible_connection: local
    daytwo_playbook: jaeger_migrate
    daytwo_reference: "{{ daytwo_run.reference }}"
    jaeger_move: migrate
  tasks:
    - name: Read and check the manifests
      daytwo.operators.run_start:
        manifests: "{{ manifests | default('') }}"
        target_namespace: "{{ target_namespace | default(omit) }}"
      register: daytwo_run

    - name: Show the configuration, and what has no place in it
      daytwo.operators.jaeger_migration_info:
        from_variables: true
      register: daytwo_report

    - name: Publish the report as daytwo_migration
      ansible.builtin.set_stats:
        aggregate: false
        per_host: "{{ ansible_play_hosts_all | length > 1 }}"
        data:
          daytwo_migration: "{{ daytwo_report.resources }}"

    - name: Jaeger
      ansible.builtin.import_tasks: tasks/jaeger_steps.yml

    - name: Finish
      ansible.builtin.import_tasks: tasks/finish.yml

---
- name: Move Jaegers to v2
  hosts: localhost
  connection: local
  gather_facts: false
  module_defaults:
    group/daytwo.operators.k8s:
      kubeconfig: "{{ kubeconfig | default(omit) }}"
      context: "{{ context | default(omit) }}"
  vars:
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
        data:
          daytwo_migration: "{{ daytwo_report.resources }}"

    - name: Jaeger
      ansible.builtin.import_tasks: tasks/jaeger_steps.yml

    - name: Finish
      ansible.builtin.import_tasks: tasks/finish.yml

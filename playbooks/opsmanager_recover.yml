---
- name: Recover Ops Manager on the clusters that are left
  hosts: localhost
  connection: local
  gather_facts: false
  module_defaults:
    group/daytwo.operators.k8s:
      kubeconfig: "{{ kubeconfig | default(omit) }}"
      context: "{{ context | default(omit) }}"
  vars:
    daytwo_reference: "{{ daytwo_run.reference }}"
  tasks:
    - name: Read and check the manifests
      daytwo.operators.run_start:
        manifests: "{{ manifests | default('') }}"
        target_namespace: "{{ target_namespace | default(omit) }}"
      register: daytwo_run

    - name: Force the reconfiguration
      ansible.builtin.import_role: {name: daytwo.operators.opsmanager_recovery, rolespec_validate: false}

    - name: Application database, application, daemons
      ansible.builtin.import_tasks: tasks/opsmanager_steps.yml

    - name: Finish
      ansible.builtin.import_tasks: tasks/finish.yml

---
- name: Rebuild Ceph from what is on its nodes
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

    - name: The daemons
      ansible.builtin.include_tasks: tasks/ceph_steps.yml
      when: daytwo_recovery.goes_on | default(false)

    - name: Pools, file systems, stores, users and buckets
      daytwo.operators.ceph_recover_services:
        from_variables: true
      when: daytwo_recovery.goes_on | default(false)

    - name: Volumes
      daytwo.operators.ceph_volumes:
        from_variables: true

    - name: Finish
      ansible.builtin.import_tasks: tasks/finish.yml

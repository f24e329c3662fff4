---
- name: Apply the manifests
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
      when: daytwo_run.object_count > 0

    - name: Reconcile the resources
      ansible.builtin.import_tasks: tasks/apply_resources.yml

    - name: Finish
      ansible.builtin.import_tasks: tasks/finish.yml

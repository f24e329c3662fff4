---
- name: Delete what the manifests name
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
    - name: Read the manifests
      daytwo.operators.run_start:
        manifests: "{{ manifests | default('') }}"
        ceph_chart_values: "{{ ceph_chart_values | default(omit) }}"
        target_namespace: "{{ target_namespace | default(omit) }}"
        validate_specs: false
      register: daytwo_run

    - name: Delete the resources
      ansible.builtin.import_tasks: tasks/delete_resources.yml

    - name: Delete the ordinary objects
      daytwo.operators.objects:
        from_variables: true
        state: absent
      when: daytwo_run.object_count > 0

    - name: Finish
      ansible.builtin.import_tasks: tasks/finish.yml

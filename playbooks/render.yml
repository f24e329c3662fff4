---
- name: Write out the objects that the manifests stand for
  hosts: localhost
  connection: local
  gather_facts: false
  module_defaults:
    group/daytwo.operators.k8s:
      kubeconfig: "{{ kubeconfig | default(omit) }}"
      context: "{{ context | default(omit) }}"
  tasks:
    - name: Render
      daytwo.operators.render:
        manifests: "{{ manifests | default('') }}"
        ceph_chart_values: "{{ ceph_chart_values | default(omit) }}"
        target_namespace: "{{ target_namespace | default(omit) }}"
        image_overrides: "{{ image_overrides | default(omit) }}"
        image_pull_secrets: "{{ image_pull_secrets | default(omit) }}"
        dest: "{{ dest | default('') }}"

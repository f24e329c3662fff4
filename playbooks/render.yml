---
- name: Write out the objects that the manifests stand for
  hosts: "{{ lookup('daytwo.operators.clusters') }}"
  serial: 1
  gather_facts: false
  vars:
    ansible_connection: local
    daytwo_playbook: render
  tasks:
    - name: Render
      daytwo.operators.render:
        manifests: "{{ manifests | default('') }}"
        ceph_chart_values: "{{ ceph_chart_values | default(omit) }}"
        target_namespace: "{{ target_namespace | default(omit) }}"
        image_overrides: "{{ image_overrides | default(omit) }}"
        image_pull_secrets: "{{ image_pull_secrets | default(omit) }}"
        dest: "{{ dest | default('') }}"

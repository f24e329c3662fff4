---
- name: Say what is wrong, and how to mend it
  hosts: localhost
  connection: local
  gather_facts: false
  module_defaults:
    group/daytwo.operators.k8s:
      kubeconfig: "{{ kubeconfig | default(omit) }}"
      context: "{{ context | default(omit) }}"
  tasks:
    - name: Examine and publish
      block:
        - name: Examine the resources
          daytwo.operators.doctor:
            manifests: "{{ manifests | default('') }}"
            ceph_chart_values: "{{ ceph_chart_values | default(omit) }}"
            target_namespace: "{{ target_namespace | default(omit) }}"
            dest: "{{ dest | default(omit) }}"
          register: daytwo_result
      always:
        - name: Publish the result as daytwo_findings and daytwo_healthy
          ansible.builtin.set_stats:
            aggregate: false
            # A run that failed has no findings either, so daytwo_healthy tells the two apart.
            data: >-
              {{ {'daytwo_findings': daytwo_result.findings | default([]),
                  'daytwo_healthy': daytwo_result.healthy | default(false)} }}

---
- name: Say what is wrong, and how to mend it
  hosts: "{{ lookup('daytwo.operators.clusters') }}"
  serial: 1
  gather_facts: false
  vars:
    ansible_connection: local
    daytwo_playbook: doctor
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
            per_host: "{{ ansible_play_hosts_all | length > 1 }}"
            # A run that failed has no findings either, so daytwo_healthy tells the two apart.
            data: >-
              {{ {'daytwo_findings': daytwo_result.findings | default([]),
                  'daytwo_healthy': daytwo_result.healthy | default(false)} }}

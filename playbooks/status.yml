---
- name: Show the state of what the manifests name
  hosts: "{{ lookup('daytwo.operators.clusters') }}"
  serial: 1
  gather_facts: false
  vars:
    ansible_connection: local
    daytwo_playbook: status
  tasks:
    - name: Read and publish
      block:
        - name: Read the resources
          daytwo.operators.status_info:
            manifests: "{{ manifests | default('') }}"
            ceph_chart_values: "{{ ceph_chart_values | default(omit) }}"
            target_namespace: "{{ target_namespace | default(omit) }}"
            # Unless the user sets it, "query" is Ansible's own lookup function.
            # Without the filter, ansible-core 2.18 takes a query such as ["a"] for a list.
            query: "{{ (query | string) if query is string else omit }}"
          register: daytwo_result
      always:
        - name: Publish the result as daytwo_status and daytwo_query
          ansible.builtin.set_stats:
            aggregate: false
            per_host: "{{ ansible_play_hosts_all | length > 1 }}"
            # One template for both: ansible-core 2.18 turns a template that is only a number or null into text.
            data: >-
              {{ {'daytwo_status': daytwo_result.resources | default([]),
                  'daytwo_query': daytwo_result.result | default(none)} }}

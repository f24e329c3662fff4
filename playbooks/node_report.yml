---
- name: Report each node's policies and devices
  hosts: localhost
  connection: local
  gather_facts: false
  module_defaults:
    group/daytwo.operators.k8s:
      kubeconfig: "{{ kubeconfig | default(omit) }}"
      context: "{{ context | default(omit) }}"
  tasks:
    - name: Ask the kubelets
      daytwo.operators.node_tuning_info:
        from_variables: true
      register: daytwo_result

    - name: Publish the result as daytwo_status
      ansible.builtin.set_stats:
        aggregate: false
        data:
          daytwo_status: "{{ daytwo_result.nodes }}"

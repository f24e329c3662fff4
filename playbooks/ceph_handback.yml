---
- name: Give a Ceph cluster to Rook
  hosts: localhost
  connection: local
  gather_facts: false
  module_defaults:
    group/daytwo.operators.k8s:
      kubeconfig: "{{ kubeconfig | default(omit) }}"
      context: "{{ context | default(omit) }}"
  tasks:
    - name: Hand back
      daytwo.operators.ceph_handback:
        from_variables: true

---
- name: Take a Ceph cluster over from Rook
  hosts: localhost
  connection: local
  gather_facts: false
  module_defaults:
    group/daytwo.operators.k8s:
      kubeconfig: "{{ kubeconfig | default(omit) }}"
      context: "{{ context | default(omit) }}"
  tasks:
    - name: Take over
      daytwo.operators.ceph_takeover:
        from_variables: true

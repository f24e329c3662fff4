---
# The operator's warm process loads this once for each kind, and runs it for each job that has work.
# plugins/plugin_utils/_warm has the variables, and what comes before and after it.
- name: Reconcile custom resources of one kind in one namespace
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: Do what can be done now
      ansible.builtin.import_tasks: "{{ daytwo_tasks | default('../tasks/delete_resources.yml') }}"

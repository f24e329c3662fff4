---
- name: Make sure that there is a plan
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Require the plan
      ansible.builtin.assert:
        that: daytwo_plan is defined
        fail_msg: This job has no plan. Launch the workflow "daytwo plan and apply", which asks for approval.
        quiet: true

- name: Carry out the approved plan
  ansible.builtin.import_playbook: daytwo.operators.apply
  vars:
    plan_file: "{{ daytwo_plan }}"

---
# The operator's warm process loads this once for each value of daytwo_tasks, and runs it for each job that has work.
- name: Reconcile custom resources of one kind in one namespace
  hosts: localhost
  connection: local
  gather_facts: false
  vars:
    daytwo_reference: "{{ daytwo_run.reference }}"
    adopt: "{{ daytwo_run.adopt }}"
    confirm_delete: "{{ daytwo_run.confirm_delete }}"
    confirm_change: "{{ daytwo_run.confirm_change }}"
    confirm_wipe: "{{ daytwo_run.confirm_wipe }}"
    wait_ready: false
  tasks:
    - name: Read the resources
      daytwo.operators.operator_start:
        job: "{{ daytwo_job }}"
      register: daytwo_run

    - name: Do what can be done now
      block:
        - name: Run the steps
          ansible.builtin.import_tasks: "{{ daytwo_tasks | default('../tasks/delete_resources.yml') }}"
      rescue:
        - name: Note the crash
          ansible.builtin.set_fact:
            daytwo_crash: "{{ ansible_failed_result.msg | default('a task failed', true) }}"

    - name: Report
      daytwo.operators.operator_finish:
        reference: "{{ daytwo_reference }}"
        crash: "{{ daytwo_crash | default('') }}"
      register: daytwo_result

    - name: Heal Ceph by the spec that it last accepted
      ansible.builtin.include_tasks: tasks/heal.yml
      when: daytwo_result.needs_healing

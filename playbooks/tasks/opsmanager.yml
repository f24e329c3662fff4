---
- name: See whether Ops Manager needs anything
  daytwo.operators.opsmanager_converged_info:
    from_variables: true
  register: daytwo_opsmanager

- name: Reconcile Ops Manager
  ansible.builtin.include_tasks: opsmanager_steps.yml
  when: not daytwo_opsmanager.converged | default(false)

---
- name: See whether Ceph needs anything
  daytwo.operators.ceph_converged_info:
    from_variables: true
  register: daytwo_ceph

- name: Reconcile Ceph
  ansible.builtin.include_tasks: ceph_steps.yml
  when: not daytwo_ceph.converged | default(false)

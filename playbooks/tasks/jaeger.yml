---
- name: See whether Jaeger needs anything
  daytwo.operators.jaeger_converged_info:
    from_variables: true
  register: daytwo_jaeger

- name: Reconcile Jaeger
  ansible.builtin.include_tasks: jaeger_steps.yml
  when: not daytwo_jaeger.converged | default(false)

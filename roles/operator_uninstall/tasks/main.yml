---
- name: Remove the operator
  daytwo.operators.operator_uninstall:
    from_variables: true
  register: daytwo_result

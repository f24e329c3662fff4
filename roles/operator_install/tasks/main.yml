---
- name: Install the operator
  daytwo.operators.operator_install:
    from_variables: true
  register: daytwo_result

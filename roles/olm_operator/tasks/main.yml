---
- name: Install or upgrade an operator through OLM
  daytwo.operators.olm_operator:
    from_variables: true
  register: daytwo_result

---
- name: Set the CPU Manager and Topology Manager policies of a pool
  daytwo.operators.node_tuning:
    from_variables: true
  register: daytwo_result

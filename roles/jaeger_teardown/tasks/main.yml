---
- name: Delete the instances
  daytwo.operators.jaeger_teardown:
    from_variables: true

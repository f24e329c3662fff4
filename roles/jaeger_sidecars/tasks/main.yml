---
- name: Add, update and remove sidecars
  daytwo.operators.jaeger_sidecars:
    from_variables: true

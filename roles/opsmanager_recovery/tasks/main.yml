---
- name: Force the reconfiguration
  daytwo.operators.opsmanager_recovery:
    from_variables: true

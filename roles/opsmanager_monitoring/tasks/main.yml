---
- name: Have Ops Manager monitor its application database
  daytwo.operators.opsmanager_monitoring:
    from_variables: true

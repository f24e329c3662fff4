---
- name: Delete the deployments
  daytwo.operators.opsmanager_teardown:
    from_variables: true

---
- name: Reconcile the Ops Manager application
  daytwo.operators.opsmanager_application:
    from_variables: true

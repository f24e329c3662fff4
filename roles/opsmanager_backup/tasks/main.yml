---
- name: Reconcile Ops Manager's backup
  daytwo.operators.opsmanager_backup:
    from_variables: true

---
- name: Plan the upgrade
  daytwo.operators.ceph_upgrade_plan:
    from_variables: true

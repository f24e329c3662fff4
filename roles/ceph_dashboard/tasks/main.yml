---
- name: Set up the dashboard
  daytwo.operators.ceph_dashboard:
    from_variables: true

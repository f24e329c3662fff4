---
- name: Set up crash reports and alerts
  daytwo.operators.ceph_monitoring:
    from_variables: true

---
- name: Run the monitors
  daytwo.operators.ceph_mon:
    from_variables: true

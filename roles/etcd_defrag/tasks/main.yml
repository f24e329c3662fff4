---
- name: Defragment etcd one member at a time
  daytwo.operators.etcd_defrag:
    from_variables: true
  register: daytwo_result

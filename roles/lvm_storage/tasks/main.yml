---
- name: Apply the LVMClusters among the manifests
  daytwo.operators.lvm_storage:
    from_variables: true
  register: daytwo_result

---
# Accept Jaegers, and make their storage ready.
- name: Accept the spec and decide the version
  daytwo.operators.jaeger_instance:
    from_variables: true

- name: Provision and prepare the storage
  daytwo.operators.jaeger_storage:
    from_variables: true

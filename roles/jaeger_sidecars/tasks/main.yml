---
- name: Add, update and remove sidecars
  daytwo.operators.jaeger_sidecars:
    manifests: "{{ daytwo_reference if daytwo_reference is defined else manifests }}"
    target_namespace: "{{ target_namespace | default(omit) }}"
    shared_namespaces: "{{ jaeger_shared_namespaces | default(omit) }}"

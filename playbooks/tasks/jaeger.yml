---
- name: See whether Jaeger needs anything
  daytwo.operators.jaeger_converged_info:
    manifests: "{{ daytwo_reference }}"
    image_overrides: "{{ image_overrides | default(omit) }}"
    image_pull_secrets: "{{ image_pull_secrets | default(omit) }}"
    adopt: "{{ adopt | default(omit) }}"
    kafka_provision: "{{ jaeger_kafka_provision | default(omit) }}"
    es_provision: "{{ jaeger_es_provision | default(omit) }}"
    shared_namespaces: "{{ jaeger_shared_namespaces | default(omit) }}"
  register: daytwo_jaeger

- name: Reconcile Jaeger
  ansible.builtin.include_tasks: jaeger_steps.yml
  when: not daytwo_jaeger.converged | default(false)

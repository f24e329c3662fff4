---
- name: Find what has left the set
  daytwo.operators.prune_start:
    from_variables: true
  register: daytwo_pruning

- name: Prune
  ansible.builtin.include_tasks: "{{ daytwo_part_to_delete }}.yml"
  loop: "{{ daytwo_pruning.parts_to_delete | default([]) }}"
  loop_control:
    loop_var: daytwo_part_to_delete
  vars:
    ceph_state: absent
    elasticweb_state: absent

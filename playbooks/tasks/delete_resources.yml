---
# plugins/module_utils/_playbooks/parts.py has the order of the parts, and when each is needed.
- name: Delete
  ansible.builtin.include_tasks: "{{ daytwo_part_to_delete }}.yml"
  loop: "{{ daytwo_run.parts_to_delete }}"
  loop_control:
    loop_var: daytwo_part_to_delete
  vars:
    ceph_state: absent
    elasticweb_state: absent

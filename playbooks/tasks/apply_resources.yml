---
# plugins/module_utils/_playbooks/parts.py has the order of the parts, and when each is needed.
- name: Apply what has work to do
  ansible.builtin.include_tasks: "{{ daytwo_part }}.yml"
  loop: "{{ daytwo_run.parts }}"
  loop_control:
    loop_var: daytwo_part
  vars:
    ceph_state: present
    elasticweb_state: present

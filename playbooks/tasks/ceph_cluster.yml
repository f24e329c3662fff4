---
- name: See whether Ceph needs anything
  daytwo.operators.ceph_converged_info:
    manifests: "{{ daytwo_reference }}"
    image_overrides: "{{ image_overrides | default(omit) }}"
    image_pull_secrets: "{{ image_pull_secrets | default(omit) }}"
    ignore_health_codes: "{{ ignore_health_codes | default(omit) }}"
    rescan_disks: "{{ rescan_disks | default(omit) }}"
    remove_osds: "{{ remove_osds | default(omit) }}"
    confirm_wipe: "{{ confirm_wipe | default(omit) }}"
  register: daytwo_ceph

- name: Reconcile Ceph
  ansible.builtin.include_tasks: ceph_steps.yml
  when: not daytwo_ceph.converged | default(false)

---
- name: Run the OSDs
  daytwo.operators.ceph_osd:
    manifests: "{{ daytwo_reference if daytwo_reference is defined else manifests }}"
    target_namespace: "{{ target_namespace | default(omit) }}"
    image_overrides: "{{ image_overrides | default(omit) }}"
    image_pull_secrets: "{{ image_pull_secrets | default(omit) }}"
    adopt: "{{ adopt | default(omit) }}"
    wait_ready: "{{ wait_ready | default(omit) }}"
    wait_timeout: "{{ wait_timeout | default(omit) }}"
    ignore_health_codes: "{{ ignore_health_codes | default(omit) }}"
    rescan_disks: "{{ rescan_disks | default(omit) }}"
    remove_osds: "{{ remove_osds | default(omit) }}"
    confirm_wipe: "{{ confirm_wipe | default(omit) }}"

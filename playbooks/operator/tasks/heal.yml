---
- name: Heal
  vars:
    daytwo_reference: "{{ daytwo_healing.reference }}"
  block:
    - name: Read what was last applied
      daytwo.operators.run_start:
        manifests: ""
        target_namespace: "{{ ansible_operator_meta.namespace }}"
        use_accepted_specs: true
      register: daytwo_healing

    - name: Ceph
      ansible.builtin.import_tasks: ../../tasks/ceph_cluster.yml

    - name: CSI drivers
      ansible.builtin.import_role: {name: daytwo.operators.ceph_csi_drivers, rolespec_validate: false}

    - name: Release the Lease
      daytwo.operators.run_finish:
        reference: "{{ daytwo_reference }}"
  rescue:
    - name: Log why it cannot heal
      ansible.builtin.debug:
        msg: "{{ ansible_failed_result.msg | default('') }}"

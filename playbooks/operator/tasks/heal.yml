---
- name: Heal
  vars:
    daytwo_reference: "{{ daytwo_healing.reference }}"
  block:
    - name: Read what was last applied
      daytwo.operators.run_start:
        manifests: ""
        target_namespace: "{{ daytwo_job.namespace }}"
        use_accepted_specs: true
      register: daytwo_healing

    - name: Ceph
      ansible.builtin.import_tasks: ../../tasks/ceph_cluster.yml

    - name: CSI drivers
      ansible.builtin.import_tasks: ../../tasks/ceph_csi_drivers.yml

    - name: Release the Lease
      daytwo.operators.run_finish:
        reference: "{{ daytwo_reference }}"

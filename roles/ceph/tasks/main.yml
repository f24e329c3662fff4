---
# Run Ceph clusters, their services and CSI drivers, and the ordinary objects beside them.
- name: Run Ceph
  vars:
    daytwo_component: ceph
    daytwo_reference: "{{ daytwo_run.reference }}"
  block:
    - name: Read and check the manifests
      daytwo.operators.apply_start:
        manifests: "{{ manifests | default('') }}"
        ceph_chart_values: "{{ ceph_chart_values | default(omit) }}"
        target_namespace: "{{ target_namespace | default(omit) }}"
        component: ceph
      register: daytwo_run

    - name: Apply
      ansible.builtin.import_tasks: ../../../playbooks/tasks/apply_resources.yml

    - name: Finish
      ansible.builtin.import_tasks: ../../../playbooks/tasks/finish.yml

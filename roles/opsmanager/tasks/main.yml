---
# Run MongoDBOpsManagers, and the ordinary objects beside them.
- name: Run Ops Manager
  vars:
    daytwo_component: opsmanager
    daytwo_reference: "{{ daytwo_run.reference }}"
  block:
    - name: Read and check the manifests
      daytwo.operators.apply_start:
        manifests: "{{ manifests | default('') }}"
        target_namespace: "{{ target_namespace | default(omit) }}"
        component: opsmanager
      register: daytwo_run

    - name: Apply
      ansible.builtin.import_tasks: ../../../playbooks/tasks/apply_resources.yml

    - name: Finish
      ansible.builtin.import_tasks: ../../../playbooks/tasks/finish.yml

---
# ansible-operator runs this for each event, as watches.yaml says.
- name: Reconcile one custom resource # noqa: fqcn[keyword]
  hosts: localhost
  connection: local
  gather_facts: false
  # Else a step that cannot be started would end the play with no failure, which lets the finalizer go.
  ignore_unreachable: true
  # The operator knows requeue_after by its short name only.
  collections: [daytwo.operators]
  # Past the operator's proxy, whose lists are stale and whose owner references would hand keys to garbage collection.
  environment:
    K8S_AUTH_KUBECONFIG: ""
  vars:
    daytwo_reference: "{{ daytwo_run.reference }}"
    adopt: "{{ daytwo_run.adopt }}"
    confirm_delete: "{{ daytwo_run.confirm_delete }}"
    confirm_change: "{{ daytwo_run.confirm_change }}"
    confirm_wipe: "{{ daytwo_run.confirm_wipe }}"
    wait_ready: false
  tasks:
    - name: Read the resource
      daytwo.operators.operator_start:
        kind: "{{ daytwo_kind }}"
        namespace: "{{ ansible_operator_meta.namespace }}"
        name: "{{ ansible_operator_meta.name }}"
        finalizing: "{{ daytwo_finalizing }}"
        watch_namespaces: "{{ daytwo_settings.watch_namespaces }}"
        shared_namespaces: "{{ daytwo_settings.shared_namespaces }}"
      register: daytwo_run

    - name: Do what can be done now
      block:
        - name: Run the steps
          ansible.builtin.include_tasks: "{{ daytwo_tasks }}"
      rescue:
        - name: Log the crash
          ansible.builtin.debug:
            msg: "{{ ansible_failed_result.msg | default('') }}"

    - name: Report
      daytwo.operators.operator_finish:
        reference: "{{ daytwo_reference }}"
        crashed: "{{ ansible_failed_result is defined }}"
        proxy_kubeconfig: "{{ lookup('ansible.builtin.env', 'K8S_AUTH_KUBECONFIG') }}"
        sweep_namespace: "{{ daytwo_settings.sweep_namespace }}"
        own_namespace: "{{ daytwo_settings.own_namespace }}"
        resync_period: "{{ daytwo_settings.resync_period }}"
        heal_period: "{{ daytwo_settings.heal_period }}"
        sweep_period: "{{ daytwo_settings.sweep_period }}"
        otlp_endpoint: "{{ daytwo_settings.otlp_endpoint }}"
      register: daytwo_result

    - name: Heal Ceph by the spec that it last accepted
      ansible.builtin.include_tasks: tasks/heal.yml
      when: daytwo_result.needs_healing

    # A finalizer's run that ends well lets the resource go.
    - name: Come back
      ansible.builtin.include_tasks: tasks/requeue.yml
      when: not (daytwo_finalizing and daytwo_result.ready)

---
# The modules find AWX through CONTROLLER_HOST and CONTROLLER_OAUTH_TOKEN.
- name: Load the templates into AWX
  hosts: localhost
  connection: local
  gather_facts: false
  vars_files:
    - templates.yml
  vars:
    organization: Default
    job_vars: {}
  tasks:
    - name: Require what has no default
      ansible.builtin.assert:
        that: project_url is defined and image is defined and cluster_credential is defined
        fail_msg: Give project_url, image and cluster_credential.
        quiet: true

    - name: Execution environment
      awx.awx.execution_environment:
        name: daytwo
        organization: "{{ organization }}"
        image: "{{ image }}"
        credential: "{{ image_credential | default(omit) }}"

    - name: Project
      awx.awx.project:
        name: daytwo
        organization: "{{ organization }}"
        scm_type: git
        scm_url: "{{ project_url }}"
        credential: "{{ project_credential | default(omit) }}"
        scm_update_on_launch: true
        wait: true  # a template's playbook must be in a finished sync

    # It stays empty: Ansible's implicit localhost uses the image's Python, which has the libraries.
    - name: Inventory
      awx.awx.inventory:
        name: daytwo
        organization: "{{ organization }}"

    - name: Job templates
      awx.awx.job_template:
        name: "{{ item.name }}"
        description: "{{ item.description }}"
        organization: "{{ organization }}"
        project: daytwo
        inventory: daytwo
        execution_environment: daytwo
        credentials: ["{{ cluster_credential }}"]
        playbook: "{{ item.playbook }}"
        job_type: "{{ item.job_type }}"
        diff_mode: "{{ item.diff_mode | default(false) }}"
        extra_vars: "{{ job_vars | combine(item.extra_vars | default({})) }}"
        ask_variables_on_launch: false  # or whoever launches could give a plan that nobody approved
        survey_enabled: "{{ 'survey' in item }}"
        survey_spec: "{{ dict(name='', description='', spec=item.survey) if 'survey' in item else omit }}"
      loop: "{{ job_templates }}"
      loop_control:
        label: "{{ item.name }}"

    - name: Schedules
      awx.awx.schedule:
        name: "{{ item.name }}"
        organization: "{{ organization }}"
        unified_job_template: "{{ item.job_template }}"
        rrule: "{{ item.rrule }}"
        extra_data: "{{ item.extra_data }}"
      loop: "{{ schedules }}"
      loop_control:
        label: "{{ item.name }}"

    - name: Workflows
      awx.awx.workflow_job_template:
        name: "{{ item.name }}"
        description: "{{ item.description }}"
        organization: "{{ organization }}"
        ask_variables_on_launch: false
        survey_enabled: true
        survey_spec:
          name: ""
          description: ""
          spec: "{{ item.survey }}"
      loop: "{{ workflows }}"
      loop_control:
        label: "{{ item.name }}"

    - name: Their nodes
      awx.awx.workflow_job_template_node:
        identifier: "{{ item.1.identifier }}"
        workflow_job_template: "{{ item.0.name }}"
        organization: "{{ organization }}"
        lookup_organization: "{{ organization }}"
        unified_job_template: "{{ item.1.job_template | default(omit) }}"
        approval_node: "{{ item.1.approval | default(omit) }}"
      loop: "{{ workflows | subelements('nodes') }}"
      loop_control:
        label: "{{ item.1.identifier }}"

    # Apart from the task above: with approval_node, the module would also try to link the approval's template.
    - name: The order of the nodes
      awx.awx.workflow_job_template_node:
        identifier: "{{ item.1.identifier }}"
        workflow_job_template: "{{ item.0.name }}"
        organization: "{{ organization }}"
        success_nodes: "{{ item.1.success_nodes }}"
      loop: "{{ workflows | subelements('nodes') }}"
      loop_control:
        label: "{{ item.1.identifier }}"

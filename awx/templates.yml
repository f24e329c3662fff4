---
# What configure.yml loads into AWX. Each `survey` is the list of questions of AWX's survey_spec.
job_templates:
  - name: daytwo plan
    description: Show what apply would change
    playbook: plan.yml
    job_type: run
    survey:
      - &manifests
        variable: manifests
        question_name: Manifests
        question_description: A file or folder in the project, or pasted YAML.
        type: textarea
        required: true
        min: 1
        max: 1000000
      - &target_namespace
        variable: target_namespace
        question_name: Namespace
        question_description: For manifests that name none. Blank means the namespace "default".
        type: text
        required: false
        default: ""
        min: 0
        max: 63
      - &manifest_set
        variable: manifest_set
        question_name: Set
        question_description: The name under which the cluster remembers these manifests. Blank means none.
        type: text
        required: false
        default: ""
        min: 0
        max: 63
      - &prune
        variable: prune
        question_name: Prune
        question_description: Whether to delete what has left the set.
        type: multiplechoice
        choices: ["no", "yes"]
        required: true
        default: "no"

  # It gets its variables, and the plan, from the workflow.
  - name: daytwo apply
    description: Carry out the approved plan
    playbook: apply.yml
    job_type: run
    diff_mode: true

  - name: daytwo status
    description: Show the state of the resources
    playbook: status.yml
    job_type: run
    survey:
      - &any_manifests
        variable: manifests
        question_name: Manifests
        question_description: A file or folder in the project, or pasted YAML. Blank means all that is managed.
        type: textarea
        required: false
        default: ""
        min: 0
        max: 1000000
      - &any_namespace
        variable: target_namespace
        question_name: Namespace
        question_description: Where to look, or the namespace for manifests that name none.
        type: text
        required: false
        default: ""
        min: 0
        max: 63
      - variable: query
        question_name: Query
        question_description: A JMESPath expression over the list of resources. Blank gives a table.
        type: text
        required: false
        default: ""
        min: 0
        max: 1024

  - name: daytwo doctor
    description: Say what is wrong, and how to mend it
    playbook: doctor.yml
    job_type: run
    survey:
      - *any_manifests
      - *any_namespace

  - name: daytwo Ceph heal
    description: Repair Ceph by the specs that it last accepted
    playbook: ceph_heal.yml
    job_type: run
    survey:
      - variable: target_namespace
        question_name: Namespace
        question_description: The namespace of the Ceph cluster.
        type: text
        required: true
        default: rook-ceph
        min: 1
        max: 63

  # These four get their variables from the workflow.
  - name: daytwo Ceph upgrade plan
    description: Show the order of the upgrade, and publish its digest
    playbook: ceph_upgrade_plan.yml
    job_type: check
    diff_mode: true

  - name: daytwo Ceph upgrade monitors and managers
    description: Upgrade the monitors and managers, and pause
    playbook: ceph_upgrade_stage.yml
    job_type: run
    extra_vars:
      pause_after: mgr

  - name: daytwo Ceph upgrade canary
    description: Upgrade the first OSDs, and pause
    playbook: ceph_upgrade_canary.yml
    job_type: run

  - name: daytwo Ceph upgrade the rest
    description: Lift the pause, and finish the upgrade
    playbook: ceph_upgrade_stage.yml
    job_type: run

schedules:
  - name: Heal rook-ceph every five minutes
    job_template: daytwo Ceph heal
    rrule: DTSTART:20260101T000000Z RRULE:FREQ=MINUTELY;INTERVAL=5
    extra_data:
      target_namespace: rook-ceph

workflows:
  - name: daytwo plan and apply
    description: Make the cluster match the manifests, by an approved plan
    survey:
      - *manifests
      - *target_namespace
      - *manifest_set
      - *prune
      - &wait_timeout
        variable: wait_timeout
        question_name: Patience
        question_description: Seconds without progress after which a wait fails.
        type: integer
        required: false
        default: 900
        min: 1
        max: 86400
    nodes:
      - identifier: plan
        job_template: daytwo plan
        success_nodes: [approve]
      - identifier: approve
        approval:
          name: Approve the changes
          description: Read the output of the plan job. The next job does nothing that it does not show.
          timeout: 86400
        success_nodes: [apply]
      - identifier: apply
        job_template: daytwo apply
        success_nodes: []

  - name: daytwo Ceph upgrade
    description: Upgrade Ceph to the image in the manifest, by an approved plan
    survey:
      - *manifests
      - *target_namespace
      - variable: canary_osds
        question_name: Canary OSDs
        question_description: How many OSDs are upgraded before the second approval.
        type: integer
        required: true
        default: 1
        min: 1
        max: 1000
      - *wait_timeout
    nodes:
      - identifier: plan
        job_template: daytwo Ceph upgrade plan
        success_nodes: [approve-plan]
      - identifier: approve-plan
        approval:
          name: Approve the plan
          description: Read upgrade_plan in the plan job's artifacts. The next job is refused if the plan has changed.
          timeout: 86400
        success_nodes: [monitors-and-managers]
      - identifier: monitors-and-managers
        job_template: daytwo Ceph upgrade monitors and managers
        success_nodes: [canary]
      - identifier: canary
        job_template: daytwo Ceph upgrade canary
        success_nodes: [approve-rest]
      - identifier: approve-rest
        approval:
          name: Approve the rest
          description: The canary OSDs run the new image. If you deny this, the upgrade stays paused.
          timeout: 0
        success_nodes: [rest]
      - identifier: rest
        job_template: daytwo Ceph upgrade the rest
        success_nodes: []

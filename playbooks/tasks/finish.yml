---
- name: Publish the result as daytwo_status
  daytwo.operators.run_info:
    reference: "{{ daytwo_reference }}"
  register: daytwo_result

# The last task, so that the cause of a failure is the last thing that a run prints.
- name: Report
  daytwo.operators.run_finish:
    reference: "{{ daytwo_reference }}"

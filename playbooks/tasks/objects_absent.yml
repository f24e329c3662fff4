---
- name: Delete the ordinary objects
  daytwo.operators.objects:
    from_variables: true
    state: absent

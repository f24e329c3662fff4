---
- name: Apply the ordinary objects
  daytwo.operators.objects:
    from_variables: true

---
- name: Take what is gone out of its sets
  daytwo.operators.set_leave:
    from_variables: true

---
- name: Note the set's members
  daytwo.operators.set_join:
    from_variables: true

---
- name: Reconcile the web servers
  daytwo.operators.elasticweb:
    from_variables: true

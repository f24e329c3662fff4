---
- name: ElasticWeb
  ansible.builtin.import_role: {name: daytwo.operators.elasticweb, rolespec_validate: false}

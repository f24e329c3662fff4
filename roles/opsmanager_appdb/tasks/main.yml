---
# Accept MongoDBOpsManagers, and run their application databases.
- name: Accept the spec and make the keys
  daytwo.operators.opsmanager_instance:
    from_variables: true

- name: Reconcile the application database
  daytwo.operators.opsmanager_appdb:
    from_variables: true

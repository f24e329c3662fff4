---
# Run the servers of Jaegers.
- name: Run all-in-one
  daytwo.operators.jaeger_all_in_one:
    from_variables: true

- name: Run the ingesters
  daytwo.operators.jaeger_ingester:
    from_variables: true

- name: Run the collectors
  daytwo.operators.jaeger_collector:
    from_variables: true

- name: Run the query servers
  daytwo.operators.jaeger_query:
    from_variables: true

- name: Run the agents on the nodes
  daytwo.operators.jaeger_agent:
    from_variables: true

- name: Expose the UI
  daytwo.operators.jaeger_ingress:
    from_variables: true

- name: Schedule the upkeep of the storage
  daytwo.operators.jaeger_cron_jobs:
    from_variables: true

- name: Prune the leftovers
  daytwo.operators.jaeger_prune:
    from_variables: true

---
# Written by make docs.
argument_specs:
  main:
    short_description: Remove the operator
    options:
      wait_ready:
        description:
          - With V(false), do what is possible now and return, not ready, instead of waiting.
          - The default is V(true).
        type: bool
      wait_timeout:
        description:
          - Seconds without progress after which a wait fails.
          - The default is V(900).
        type: int
      operator_namespace:
        description:
          - Where the operator runs.
          - The default is V(daytwo-system).
        type: str

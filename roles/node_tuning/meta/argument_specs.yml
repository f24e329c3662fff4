---
# Written by make docs.
argument_specs:
  main:
    short_description: Set the CPU Manager and Topology Manager policies of a pool
    options:
      adopt:
        description:
          - Objects to take over although someone else made them, each as C(Kind/NAMESPACE/NAME) or C(Kind/NAME).
        type: list
        elements: str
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
      tuning_pool:
        description:
          - The MachineConfigPool.
        type: str
        required: true
      tuning_name:
        description:
          - Of the KubeletConfig. C(tuning-POOL) if it is not given.
        type: str
      cpu_manager_policy:
        description:
          - With V(static), guaranteed pods that ask for whole CPUs get them to themselves.
        type: str
        choices:
          - none
          - static
        required: true
      cpu_manager_policy_options:
        description:
          - Options of the static policy to turn on, such as C(full-pcpus-only).
        type: list
        elements: str
      reserved_cpus:
        description:
          - The CPUs kept for the system, such as C(0-1).
        type: str
      topology_manager_policy:
        description:
          - Any but V(none) needs the static CPU policy.
          - The default is V(none).
        type: str
        choices:
          - none
          - best-effort
          - restricted
          - single-numa-node
      topology_manager_scope:
        description:
          - What is aligned.
          - The default is V(container).
        type: str
        choices:
          - container
          - pod

---
# Written by make docs.
argument_specs:
  main:
    short_description: Install or upgrade an operator through OLM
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
      olm_package:
        description:
          - The name of the package in the catalog.
        type: str
        required: true
      olm_namespace:
        description:
          - Where the operator runs. It is created if it is missing.
        type: str
        required: true
      olm_channel:
        description:
          - The channel to follow.
        type: str
        required: true
      olm_source:
        description:
          - The CatalogSource.
        type: str
        required: true
      olm_source_namespace:
        description:
          - The CatalogSource's namespace.
        type: str
        required: true
      olm_version_range:
        description:
          - The versions that may be installed, such as C(>1.0.0 <2.0.0) or C(1.4.x). Any, if it is empty.
        type: str
      olm_starting_csv:
        description:
          - The ClusterServiceVersion to begin with, in place of the channel's newest.
        type: str
      olm_watch_namespaces:
        description:
          - The namespaces that the operator serves; an empty list means all. If it is not given, an existing OperatorGroup
            is used as it is, and a new one serves all.
        type: list
        elements: str
      olm_config:
        description:
          - The Subscription's C(config).
        type: dict

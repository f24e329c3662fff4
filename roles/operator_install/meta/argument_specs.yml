---
# Written by make docs.
argument_specs:
  main:
    short_description: Install the operator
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
      adopt:
        description:
          - Objects to take over although someone else made them, each as C(Kind/NAMESPACE/NAME) or C(Kind/NAME).
        type: list
        elements: str
      operator_image:
        description:
          - The image built from the C(Containerfile).
        type: str
        required: true
      image_pull_secrets:
        description:
          - Secrets to pull it with.
        type: list
        elements: str
      operator_watch_namespaces:
        description:
          - The namespaces that it serves and has rights in. Empty means all.
        type: list
        elements: str
      operator_components:
        description:
          - It watches the kinds of these, and gets only their rights.
          - The default is V(['elasticweb', 'ceph', 'jaeger', 'opsmanager']).
        type: list
        elements: str
        choices:
          - elasticweb
          - ceph
          - jaeger
          - opsmanager
      operator_use_foreign_crds:
        description:
          - Kinds to watch although their CRD is that of another operator, which must be stopped.
        type: list
        elements: str
      operator_settings:
        description:
          - The content of its configuration file.
        type: dict
      operator_host_network:
        description:
          - Run it on the node's network.
          - The default is V(false).
        type: bool
      operator_certificates:
        description:
          - Who gives the pod its certificate, for the webhooks and the metrics.
          - With V(installer), this module makes an authority, and replaces it when it has less than two years left.
          - The default is V(installer).
        type: str
        choices:
          - installer
          - cert-manager

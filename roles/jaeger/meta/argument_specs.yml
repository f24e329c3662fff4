---
# Written by make docs.
argument_specs:
  main:
    short_description: Run Jaegers, their sidecars, and the ordinary objects beside them
    options:
      manifests:
        description: A file, a folder, YAML text, an object, or a list of those.
        type: raw
        required: true
      target_namespace:
        description:
          - For manifests that name none. Default is the context's, else C(default).
        type: str
      confirm_delete:
        description:
          - Resources to delete although they hold data or are in use, each as C(Kind/NAMESPACE/NAME).
        type: list
        elements: str
      adopt:
        description:
          - Objects to take over although someone else made them, each as C(Kind/NAMESPACE/NAME) or C(Kind/NAME).
        type: list
        elements: str
      image_overrides:
        description:
          - From an image name or glob to the image to run instead. A key that ends in C(/) swaps only that prefix.
            The longest key wins.
          - A resource in a cluster keeps the overrides that it was last given. V({}) clears them.
        type: dict
      image_pull_secrets:
        description:
          - Secrets to pull the images with.
          - A resource in a cluster keeps those that it was last given. V([]) clears them.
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
      jaeger_move:
        description:
          - What happens to an instance whose spec pins no version.
          - V(keep) leaves it at the one it runs, V(upgrade) takes it to the collection's default, and V(migrate)
            to v2.
          - The default is V(keep).
        type: str
        choices:
          - keep
          - upgrade
          - migrate
      jaeger_kafka_provision:
        description:
          - Whether a streaming instance with no brokers gets a Kafka from Strimzi.
          - V(auto) refuses it if Strimzi is not installed, V(true) waits for Strimzi, and V(false) always refuses
            it.
          - The default is V(auto).
        type: raw
      jaeger_es_provision:
        description:
          - The same for Elasticsearch, from ECK or OpenShift's operator.
          - The default is V(auto).
        type: raw
      jaeger_shared_namespaces:
        description:
          - The namespaces whose Jaegers may give their agent to Deployments in other namespaces.
          - Whoever writes such a Jaeger chooses an image that runs in those Deployments' pods.
        type: list
        elements: str
      kubeconfig:
        description:
          - A kubeconfig, as a path or a dictionary. Default E(KUBECONFIG), else C(~/.kube/config).
        type: raw
      context:
        description:
          - The context to use from the kubeconfig.
        type: str

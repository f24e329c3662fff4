---
# Written by make docs.
argument_specs:
  main:
    short_description: Run MongoDBOpsManagers, and the ordinary objects beside them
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
      opsmanager_agent_image:
        description:
          - The image of the application database's automation agent.
          - A resource keeps the one that it was last given. An empty value clears it.
          - The monitoring agent's follows from the version of Ops Manager.
        type: str
      kubeconfig:
        description:
          - A kubeconfig, as a path or a dictionary. Default E(KUBECONFIG), else C(~/.kube/config).
        type: raw
      context:
        description:
          - The context to use from the kubeconfig.
        type: str

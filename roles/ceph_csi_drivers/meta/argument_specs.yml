---
# Written by make docs.
argument_specs:
  main:
    short_description: Deploy the CSI drivers that StorageClasses name
    options:
      manifests:
        description: A file, a folder, YAML text, an object, or a list of those.
        type: raw
        required: true
      target_namespace:
        description:
          - For manifests that name none. Default is the context's, else C(default).
        type: str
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

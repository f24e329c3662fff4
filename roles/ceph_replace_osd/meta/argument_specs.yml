---
# Written by make docs.
argument_specs:
  main:
    short_description: Take an OSD out, and keep its id for a new disk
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
      osd:
        description:
          - The OSD whose disk is to be replaced, such as C(osd.3).
        type: str
        required: true
      confirm_replace:
        description:
          - Every OSD on that disk. Without it, the module only says which disk that is, and which value it needs.
        type: list
        elements: str
      accept_fewer_copies:
        description:
          - Do not wait for the data to move to other OSDs. It has one copy fewer until the new disk is filled.
          - Every placement group must still be active without the OSD.
          - The default is V(false).
        type: bool

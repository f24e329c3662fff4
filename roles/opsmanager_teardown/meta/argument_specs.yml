---
# Written by make docs.
argument_specs:
  main:
    short_description: Delete a MongoDBOpsManager from all its clusters
    options:
      manifests:
        description: A file, a folder, YAML text, an object, or a list of those.
        type: raw
        required: true
      target_namespace:
        description:
          - For manifests that name none. Default is the context's, else C(default).
        type: str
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
      confirm_delete:
        description:
          - Resources to delete although they hold data or are in use, each as C(Kind/NAMESPACE/NAME).
        type: list
        elements: str

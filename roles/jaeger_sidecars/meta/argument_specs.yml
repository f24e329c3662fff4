---
argument_specs:
  main:
    short_description: Give Deployments the Jaeger agent that they ask for
    options:
      manifests:
        description: A file, a folder, YAML text, an object, or a list of those.
        type: raw
        required: true
      target_namespace:
        description: For manifests that name none.
        type: str
      jaeger_shared_namespaces:
        description: The namespaces whose Jaegers may give their agent to Deployments in other namespaces.
        type: list
        elements: str

---
# Written by make docs.
argument_specs:
  main:
    short_description: Give Deployments the Jaeger agent that they ask for
    options:
      manifests:
        description: A file, a folder, YAML text, an object, or a list of those.
        type: raw
        required: true
      target_namespace:
        description:
          - For manifests that name none. Default is the context's, else C(default).
        type: str
      jaeger_shared_namespaces:
        description:
          - The namespaces whose Jaegers may give their agent to Deployments in other namespaces.
          - Whoever writes such a Jaeger chooses an image that runs in those Deployments' pods.
        type: list
        elements: str

---
# Written by make docs.
argument_specs:
  main:
    short_description: Run Ceph clusters, their services and CSI drivers, and the ordinary objects beside them
    options:
      manifests:
        description: A file, a folder, YAML text, an object, or a list of those.
        type: raw
        required: false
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
      ignore_health_codes:
        description:
          - Ceph's health codes, such as C(OSD_SCRUB_ERRORS), that hold nothing up.
        type: list
        elements: str
      rescan_disks:
        description:
          - Look again at the disks of nodes that have no OSD, which takes a Job. Nodes with an OSD are looked at
            anyway.
          - The default is V(false).
        type: bool
      remove_osds:
        description:
          - OSDs to drain and purge, such as C(osd.3). Each must be down, or no longer selected by the spec.
        type: list
        elements: str
      confirm_wipe:
        description:
          - Disks of other Ceph clusters to wipe and use, each as the plan names it, such as C(node-1/sdb/1a2b3c4d).
          - It takes C(cleanupPolicy.wipeDevicesFromOtherClusters) as well.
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
      ceph_chart_values:
        description:
          - Values of the chart C(rook-ceph-cluster), as a file, YAML text, a mapping, or a list of those. A later
            one wins.
          - They need C(ceph_chart), unless C(manifests) has a release of that chart, over whose values they are
            then laid.
        type: raw

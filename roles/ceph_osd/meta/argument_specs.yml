---
argument_specs:
  main:
    short_description: Run an OSD on every selected blank disk
    options:
      manifests:
        description: A file, a folder, YAML text, an object, or a list of those.
        type: raw
        required: true
      target_namespace:
        description: For manifests that name none.
        type: str
      image_overrides:
        description: From an image name or glob to the image to run instead.
        type: dict
      image_pull_secrets:
        description: Secrets to pull the images with.
        type: list
        elements: str
      adopt:
        description: Objects to take over, each as C(Kind/NAMESPACE/NAME).
        type: list
        elements: str
      wait_ready:
        description: Whether to wait until the work is done. Default true.
        type: bool
      wait_timeout:
        description: Seconds without progress after which a wait fails. Default 900.
        type: int
      ignore_health_codes:
        description: Ceph's health codes that hold nothing up.
        type: list
        elements: str
      rescan_disks:
        description: Look again at the disks of nodes that have no OSD.
        type: bool
      remove_osds:
        description: OSDs to drain and purge, such as C(osd.3).
        type: list
        elements: str
      confirm_wipe:
        description: Disks of other Ceph clusters to wipe and use, each as the plan names it.
        type: list
        elements: str

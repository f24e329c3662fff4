---
# Written by make docs.
argument_specs:
  main:
    short_description: Defragment etcd one member at a time
    options:
      wait_timeout:
        description:
          - Seconds that a member may take to be defragmented, and to be healthy again.
          - The default is V(900).
        type: int
      etcd_endpoints:
        description:
          - Of an etcd that C(etcdctl) on this host can reach. Without them, C(etcdctl) runs in one of the cluster's
            etcd pods.
        type: list
        elements: str
      etcd_ca_cert:
        description:
          - The file with etcd's CA, for C(etcd_endpoints).
        type: path
      etcd_cert:
        description:
          - The client certificate, for C(etcd_endpoints).
        type: path
      etcd_key:
        description:
          - Its key.
        type: path
      etcd_threshold_percent:
        description:
          - The share of a member's database that must be free.
          - The default is V(45).
        type: float
      etcd_min_size_mib:
        description:
          - Smaller databases are left alone, unless there is a space alarm.
          - The default is V(100).
        type: int
      etcd_pause_seconds:
        description:
          - The rest between two members.
          - The default is V(60).
        type: int
      etcd_despite_openshift:
        description:
          - Work although OpenShift defragments by itself, as after a space alarm.
          - The default is V(false).
        type: bool

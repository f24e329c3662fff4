"""Which of Ceph's central options a spec stands for. An option is named `section name`, as in `osd osd_max_scrubs`."""

from __future__ import annotations

import re

from ..model.cluster import Cluster
from ..spec.cluster import CephClusterSpec

_DEFAULTS = {"mon auth_allow_insecure_global_id_reclaim": "false"}
# Ceph leaves the daemons' counters to ceph-exporter unless this is false, and none runs.
EXCLUDE_COUNTERS = "mgr/prometheus/exclude_perf_counters"
BALANCER_MODE = "mgr mgr/balancer/mode"
_SECONDS_IN_A_DAY = 86400


def option_key(section: str, name: str) -> str:
    """Returns the option's name as Ceph stores it. A module's option, which has a slash, keeps its spelling."""
    if "/" not in name:
        name = re.sub("[ -]", "_", name.strip())
    return f"{section.removesuffix('.*')} {name}"


def plain_options(cluster: Cluster) -> dict[str, str]:
    """Returns the wanted options other than those from Secrets. What cephConfig says wins over the other fields."""
    spec = cluster.spec
    options = {
        **_DEFAULTS,
        **_network_options(cluster),
        **_manager_options(spec),
    }
    for section, given in spec.ceph_config.items():
        for name, value in given.items():
            options[option_key(section, name)] = value
    return options


def _network_options(cluster: Cluster) -> dict[str, str]:
    options = {f"global {name}": value for name, value in cluster.spec.network.ceph_options.items()}
    if cluster.kernel_mode:
        options["global rbd_default_map_options"] = f"ms_mode={cluster.kernel_mode}"
    return options


def _manager_options(spec: CephClusterSpec) -> dict[str, str]:
    options = {}
    if spec.monitoring.port:
        options["mgr mgr/prometheus/server_port"] = str(spec.monitoring.port)
    if spec.dashboard.enabled and spec.dashboard.prometheus_endpoint:
        verify = str(spec.dashboard.prometheus_endpoint_ssl_verify).lower()
        options["mgr mgr/dashboard/PROMETHEUS_API_HOST"] = spec.dashboard.prometheus_endpoint
        options["mgr mgr/dashboard/PROMETHEUS_API_SSL_VERIFY"] = verify
    if spec.crash_collector.days_to_retain:
        options["mgr mgr/crash/retain_interval"] = str(spec.crash_collector.days_to_retain * _SECONDS_IN_A_DAY)
    for module in spec.mgr.modules:
        if module.name != "balancer":
            continue
        if not module.enabled:
            options["mgr mgr/balancer/active"] = "false"
        elif module.settings.balancer_mode:
            options[BALANCER_MODE] = module.settings.balancer_mode
    if not spec.monitoring.metrics_disabled and EXCLUDE_COUNTERS not in spec.ceph_config.get("global", {}):
        options[f"mgr {EXCLUDE_COUNTERS}"] = "false"
    return options

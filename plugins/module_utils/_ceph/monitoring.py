"""The key for crash reports, and what the Prometheus operator needs to watch the cluster."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from .._core.objects import Json, Ref
from .._core.resources import Resource
from .._engine.actions import Delete
from .._engine.context import Context
from .._engine.converge import converge
from .._engine.destruction import Destroy, Target
from .._engine.plan import Action, Plan
from .._kube.api_types import ApiType
from .._kube.live import Live
from . import names, pods, service_pods
from .cluster import Cluster, observe_cluster
from .report import Report
from .spec import CephClusterSpec
from .step import ClusterStep, held_back

PART = "monitoring"
SERVICE_MONITOR = ApiType("monitoring.coreos.com/v1", "ServiceMonitor", "servicemonitors")
RULES = ApiType("monitoring.coreos.com/v1", "PrometheusRule", "prometheusrules")
# Name, expression with @ for the cluster's selector, how long it must hold, severity, and summary.
ALERTS = (
    ("CephMetricsAbsent", "absent(ceph_health_status@)", "5m", "critical", "No manager serves Ceph's metrics."),
    ("CephHealthError", "ceph_health_status@ == 2", "5m", "critical", "Ceph is in HEALTH_ERR."),
    ("CephHealthWarning", "ceph_health_status@ == 1", "15m", "warning", "Ceph is in HEALTH_WARN."),
    ("CephMonitorOut", "ceph_mon_quorum_status@ == 0", "5m", "warning", "A monitor is out of quorum."),
    ("CephOsdDown", "ceph_osd_up@ == 0 and ceph_osd_in@ == 1", "5m", "warning", "An OSD is down."),
    ("CephGroupsInactive", "ceph_pg_total@ - ceph_pg_active@ > 0", "5m", "critical", "Some data cannot be reached."),
    (
        "CephFillingUp",
        "ceph_cluster_total_used_bytes@ / ceph_cluster_total_bytes@ > 0.75",
        "15m",
        "warning",
        "Ceph is 75% full.",
    ),
)


@dataclass(frozen=True, kw_only=True)
class MonitoringState(Cluster):
    # None where the Prometheus operator's kinds are not installed.
    objects: Mapping[Ref, Json] | None = None


class MonitoringStep(ClusterStep[MonitoringState]):
    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> MonitoringState:
        is_served = live.serves(SERVICE_MONITOR) and live.serves(RULES)
        objects = live.owned(resource.ref, SERVICE_MONITOR, RULES) if is_served else None
        return MonitoringState(**observe_cluster(resource, live, context, ask_ceph=True).as_fields(), objects=objects)

    def plan(self, cluster: MonitoringState) -> Plan:
        spec, key = cluster.spec, cluster.get("Secret", names.CRASH_KEYRING)
        actions = service_pods.key(
            cluster, names.CRASH_KEYRING, "client.crash", dict.fromkeys(("mon", "mgr"), "profile crash")
        )
        if spec.crash_collector.disable:
            actions = [_removal_of_copy(cluster, key)] if key else []
        if cluster.objects is not None:
            actions += converge(_objects(cluster) if spec.monitoring.enabled else [], cluster.objects, PART)
        is_missing = spec.monitoring.enabled and cluster.objects is None
        warnings = ["monitoring.enabled has no effect until the Prometheus operator is installed"] if is_missing else []
        return held_back(cluster, actions) or Plan(actions=actions, warnings=warnings)


def _removal_of_copy(cluster: Cluster, key: Json) -> Action:
    """While Ceph answers, it can hand the key out again."""
    copy = Target.empty(str(Ref.of(key)), (cluster.report or Report()).read_at)
    return Destroy.of(Delete.of(key, "Ceph keeps the key itself"), [copy])


def _objects(cluster: Cluster) -> list[Json]:
    namespace, app = cluster.ref.namespace, names.app("mgr")
    labels = cluster.spec.labels.get(PART, {}) | pods.labels(cluster, app, PART)
    scrape = {
        "selector": {"matchLabels": {"app": app, "rook_cluster": namespace}},
        "endpoints": [{"port": "http-metrics", "interval": cluster.spec.monitoring.interval, "honorLabels": True}],
    }
    rules = [
        {
            "alert": name,
            "expr": expression.replace("@", f'{{namespace="{namespace}"}}'),
            "for": duration,
            "labels": {"severity": severity},
            "annotations": {"summary": summary},
        }
        for name, expression, duration, severity, summary in ALERTS
    ]
    return [
        SERVICE_MONITOR.build(namespace, app, labels, spec=scrape),
        RULES.build(namespace, "rook-ceph-alerts", labels, spec={"groups": [{"name": "ceph", "rules": rules}]}),
    ]

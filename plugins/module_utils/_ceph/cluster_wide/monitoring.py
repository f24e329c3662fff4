"""The key for crash reports, and what the Prometheus operator needs to watch the cluster."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ..._core.kinds import Resource
from ..._core.objects import Json, Ref
from ..._engine.actions import Delete
from ..._engine.context import Context
from ..._engine.converge import converge
from ..._engine.plan import Action, Plan
from ..._engine.safety.destruction import Destroy, Target
from ..._kube.api_types import ApiType
from ..._kube.live import Live
from .. import names
from ..model.cluster import Cluster
from ..model.observe import observe_cluster
from ..model.report import Report
from ..pods.keyrings import issue_key
from ..pods.metadata import common_labels
from ..spec.cluster import CephClusterSpec
from ..step import ClusterStep, held_back

PART = "monitoring"
SERVICE_MONITOR = ApiType("monitoring.coreos.com/v1", "ServiceMonitor", "servicemonitors")
RULES = ApiType("monitoring.coreos.com/v1", "PrometheusRule", "prometheusrules")
_CRASH_CAPS = {"mon": "profile crash", "mgr": "profile crash"}


class Alert(NamedTuple):
    name: str
    # In PromQL, with @ where the cluster's selector goes.
    expression: str
    # How long it must hold.
    duration: str
    severity: str
    summary: str


ALERTS = (
    Alert("CephMetricsAbsent", "absent(ceph_health_status@)", "5m", "critical", "No manager serves Ceph's metrics."),
    Alert("CephHealthError", "ceph_health_status@ == 2", "5m", "critical", "Ceph is in HEALTH_ERR."),
    Alert("CephHealthWarning", "ceph_health_status@ == 1", "15m", "warning", "Ceph is in HEALTH_WARN."),
    Alert("CephMonitorOut", "ceph_mon_quorum_status@ == 0", "5m", "warning", "A monitor is out of quorum."),
    Alert("CephOsdDown", "ceph_osd_up@ == 0 and ceph_osd_in@ == 1", "5m", "warning", "An OSD is down."),
    Alert(
        "CephGroupsInactive", "ceph_pg_total@ - ceph_pg_active@ > 0", "5m", "critical", "Some data cannot be reached."
    ),
    Alert(
        "CephFillingUp",
        "ceph_cluster_total_used_bytes@ / ceph_cluster_total_bytes@ > 0.75",
        "15m",
        "warning",
        "Ceph is 75% full.",
    ),
)


@dataclass(frozen=True, kw_only=True)
class MonitoringState(Cluster):
    # Our ServiceMonitor and PrometheusRule. None where the Prometheus operator's kinds are not installed.
    objects: Mapping[Ref, Json] | None = None


class MonitoringStep(ClusterStep[MonitoringState]):
    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> MonitoringState:
        is_installed = live.serves(SERVICE_MONITOR) and live.serves(RULES)
        objects = live.owned(resource.ref, SERVICE_MONITOR, RULES) if is_installed else None
        cluster = observe_cluster(resource, live, context, ask_ceph=True)
        return MonitoringState(**cluster.as_fields(), objects=objects)

    def plan(self, cluster: MonitoringState) -> Plan:
        is_enabled = cluster.spec.monitoring.enabled
        actions = _crash_key_changes(cluster)
        warnings = []
        if cluster.objects is not None:
            wanted = [_service_monitor(cluster), _alerting_rules(cluster)] if is_enabled else []
            actions += converge(wanted, cluster.objects, PART)
        elif is_enabled:
            warnings.append("monitoring.enabled has no effect until the Prometheus operator is installed")
        return held_back(cluster, actions) or Plan(actions=actions, warnings=warnings)


def _crash_key_changes(cluster: Cluster) -> list[Action]:
    """Creates the Secret with the key for crash reports, or deletes it if they are switched off."""
    if not cluster.spec.crash_collector.disable:
        return issue_key(cluster, names.CRASH_KEYRING, "client.crash", _CRASH_CAPS)
    secret = cluster.get("Secret", names.CRASH_KEYRING)
    if not secret:
        return []
    # The Secret is only a copy. While Ceph answers, it can hand the key out again.
    copy = Target.empty(str(Ref.of(secret)), (cluster.report or Report()).read_at)
    return [Destroy.of(Delete.of(secret, "Ceph keeps the key itself"), [copy])]


def _labels(cluster: Cluster) -> dict[str, str]:
    return cluster.spec.labels.get(PART, {}) | common_labels(cluster, names.app("mgr"), PART)


def _service_monitor(cluster: Cluster) -> Json:
    namespace = cluster.ref.namespace
    spec = {
        "selector": {"matchLabels": {"app": names.app("mgr"), "rook_cluster": namespace}},
        "endpoints": [{"port": "http-metrics", "interval": cluster.spec.monitoring.interval, "honorLabels": True}],
    }
    return SERVICE_MONITOR.build(namespace, names.app("mgr"), _labels(cluster), spec=spec)


def _alerting_rules(cluster: Cluster) -> Json:
    namespace = cluster.ref.namespace
    rules = [
        {
            "alert": alert.name,
            "expr": alert.expression.replace("@", f'{{namespace="{namespace}"}}'),
            "for": alert.duration,
            "labels": {"severity": alert.severity},
            "annotations": {"summary": alert.summary},
        }
        for alert in ALERTS
    ]
    spec = {"groups": [{"name": "ceph", "rules": rules}]}
    return RULES.build(namespace, "rook-ceph-alerts", _labels(cluster), spec=spec)

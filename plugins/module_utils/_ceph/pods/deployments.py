"""The Deployment of a Ceph daemon, and the disruption budget of a type of daemon."""

from __future__ import annotations

from ..._core.objects import Json, dig, digest, merged
from ..._kube.api_types import DEPLOYMENT, DISRUPTION_BUDGET
from ..._kube.scheduling import HOSTNAME
from .. import names
from ..model.cluster import Cluster, ExistingCluster
from .metadata import common_labels, daemon_selector, with_annotation, with_users_metadata

# A digest of the pod's template, which shows whether an update restarts the daemon.
TEMPLATE_DIGEST = "daytwo.io/template"
_OVERRIDE_DIGEST = "daytwo.io/config-override"


def daemon_deployment(cluster: Cluster, daemon_type: str, daemon_id: str, pod: Json) -> Json:
    """Builds the Deployment that runs this pod. It has no replica while the pod's node is in maintenance."""
    if cluster.override:  # a daemon reads it once, at its start, so a change must restart it
        pod = with_annotation(pod, _OVERRIDE_DIGEST, digest(cluster.override))
    pod = with_key_round(cluster, daemon_type, pod)
    selector = daemon_selector(cluster, daemon_type, daemon_id)
    pod = merged(pod, {"metadata": {"labels": selector}})
    version = f"{cluster.release.version}-0" if cluster.release else "unverified"
    labels = pod["metadata"]["labels"] | {names.VERSION_LABEL: version}
    spec = {
        "replicas": 0 if _is_on_the_node_in_maintenance(cluster, pod) else 1,
        "revisionHistoryLimit": 3,
        "strategy": {"type": "Recreate"},
        "selector": {"matchLabels": selector},
        "template": pod,
    }
    deployment = DEPLOYMENT.build(cluster.ref.namespace, names.daemon(daemon_type, daemon_id), labels, spec=spec)
    deployment = with_annotation(deployment, TEMPLATE_DIGEST, digest(pod))
    return with_users_metadata(cluster, daemon_type, deployment)


def with_key_round(cluster: ExistingCluster, daemon_type: str, pod: Json) -> Json:
    """Notes on the pod how often its type of daemon has had new keys, so that a new key restarts it.

    A daemon reads its key once, at its start.
    """
    key_round = cluster.record.key_rounds.get(daemon_type)
    if key_round is None:
        return pod
    return with_annotation(pod, names.KEY_ROUND, str(key_round))


def _is_on_the_node_in_maintenance(cluster: Cluster, pod: Json) -> bool:
    return (
        bool(cluster.host_in_maintenance) and dig(pod, "spec", "nodeSelector", HOSTNAME) == cluster.host_in_maintenance
    )


def image_of(deployment: Json) -> str:
    return str(deployment["spec"]["template"]["spec"]["containers"][0]["image"])


def disruption_budgets(cluster: Cluster, daemon_type: str, name: str, may_be_down: int) -> list[Json]:
    """Returns the budget for all daemons of this type, or nothing if the spec wants no budgets."""
    if not cluster.spec.disruption_management.manage_pod_budgets:
        return []
    app = names.app(daemon_type)
    spec = {"maxUnavailable": may_be_down, "selector": {"matchLabels": {"app": app}}}
    return [DISRUPTION_BUDGET.build(cluster.ref.namespace, name, common_labels(cluster, app, daemon_type), spec=spec)]

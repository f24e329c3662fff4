"""What the pods of metadata servers and gateways take from their own resource."""

from __future__ import annotations

from collections.abc import Sequence

from ..._core.objects import Json, merged, present
from ..._engine.actions import Delete
from ..._engine.converge import applies
from ..._engine.plan import Action
from ..._kube.api_types import DISRUPTION_BUDGET
from ..._kube.pod_specs import Placement
from .. import names
from ..model.cluster import Cluster
from ..spec.services.daemons import Daemons
from .deployments import daemon_deployment
from .metadata import common_labels
from .mounts import Mount
from .templates import pod_template


def template(
    cluster: Cluster,
    daemon_type: str,
    settings: Daemons,
    labels: Json,
    container: Json,
    mounts: Sequence[Mount],
    on_host: bool,
) -> Json:
    """Builds the pod. The resource's settings win over the cluster's, whose placement does not apply at all."""
    placement = settings.placement or Placement()
    pod = pod_template(cluster, daemon_type, labels, [container], mounts, on_host=on_host, own_placement=placement)
    if settings.priority_class_name:
        pod["spec"]["priorityClassName"] = settings.priority_class_name
    metadata = {"labels": settings.labels | labels, "annotations": settings.annotations}
    return merged(pod, {"metadata": present(metadata)})


def deployment(cluster: Cluster, daemon_type: str, daemon_id: str, settings: Daemons, pod: Json) -> Json:
    """Builds the Deployment. As in Rook, it has the annotations too, where tools such as Reloader look for them."""
    from_settings = {"metadata": present({"annotations": settings.annotations})}
    return merged(from_settings, daemon_deployment(cluster, daemon_type, daemon_id, pod))


def budget(cluster: Cluster, daemon_type: str, name: str, selector: dict[str, str], pod_count: int) -> list[Action]:
    """Returns the writes after which a drain takes one pod of a file system or store at a time.

    A lone pod has no budget, since it could never be evicted.
    """
    if not cluster.spec.disruption_management.manage_pod_budgets or pod_count < 2:
        return [Delete.of(body, "no longer wanted") for body in existing_budgets(cluster, daemon_type, name)]
    app = names.app(daemon_type)
    labels = common_labels(cluster, app, daemon_type) | selector
    spec = {"minAvailable": pod_count - 1, "selector": {"matchLabels": {"app": app, **selector}}}
    wanted = DISRUPTION_BUDGET.build(cluster.ref.namespace, names.daemon(daemon_type, name), labels, spec=spec)
    return applies([wanted], cluster.existing)


def existing_budgets(cluster: Cluster, daemon_type: str, name: str) -> list[Json]:
    body = cluster.get(DISRUPTION_BUDGET.kind, names.daemon(daemon_type, name))
    return [body] if body else []

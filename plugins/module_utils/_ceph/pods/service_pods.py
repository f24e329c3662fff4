"""What the pods of metadata servers and gateways take from their own resource."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from .._core.objects import Json, Ref, merged, present
from .._engine.actions import Delete
from .._engine.converge import applies
from .._engine.plan import Action
from .._kube.api_types import DISRUPTION_BUDGET
from .._kube.pod_specs import Placement
from . import names, pods
from .admin import IssueKey
from .cluster import Cluster
from .spec_daemons import Daemons


def keyring_name(daemon_type: str, daemon_id: str) -> str:
    return f"{names.daemon(daemon_type, daemon_id)}-keyring"


def key(cluster: Cluster, secret_name: str, entity: str, caps: Mapping[str, str]) -> list[Action]:
    secret = pods.key_secret(cluster, secret_name)
    if Ref.of(secret) in cluster.existing:
        return []
    return [IssueKey("create", str(Ref.of(secret)), f"the key of {entity}", cluster.admin, entity, caps, secret)]


def budget(cluster: Cluster, daemon_type: str, name: str, selector: dict[str, str], pod_count: int) -> list[Action]:
    """A drain takes one pod of a file system or store at a time. A lone pod has no budget: it could never go."""
    app, budget_name = names.app(daemon_type), names.daemon(daemon_type, name)
    if not cluster.spec.disruption_management.manage_pod_budgets or pod_count < 2:
        return [Delete.of(body, "no longer wanted") for body in existing_budgets(cluster, daemon_type, name)]
    spec = {"minAvailable": pod_count - 1, "selector": {"matchLabels": {"app": app, **selector}}}
    labels = pods.labels(cluster, app, daemon_type) | selector
    return applies([DISRUPTION_BUDGET.build(cluster.ref.namespace, budget_name, labels, spec=spec)], cluster.existing)


def existing_budgets(cluster: Cluster, daemon_type: str, name: str) -> list[Json]:
    body = cluster.get(DISRUPTION_BUDGET.kind, names.daemon(daemon_type, name))
    return [body] if body else []


def deployment(cluster: Cluster, daemon_type: str, daemon_id: str, settings: Daemons, pod: Json) -> Json:
    """As in Rook, the annotations are on the Deployment too, where tools such as Reloader look for them."""
    users = {"metadata": present({"annotations": settings.annotations})}
    return merged(users, pods.daemon_deployment(cluster, daemon_type, daemon_id, pod))


def template(
    cluster: Cluster,
    daemon_type: str,
    settings: Daemons,
    labels: Json,
    container: Json,
    mounts: Sequence[pods.Mount],
    on_host: bool,
) -> Json:
    placement = settings.placement or Placement()
    pod = pods.template(cluster, daemon_type, labels, [container], mounts, on_host=on_host, own_placement=placement)
    pod = merged(pod, {"spec": present({"priorityClassName": settings.priority_class_name})})
    own = {"labels": settings.labels | labels, "annotations": settings.annotations}
    return merged(pod, {"metadata": present(own)})

"""Reading the central cluster and the member clusters."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from ..._core.errors import DaytwoError, Refusal
from ..._core.objects import Json, Ref
from ..._engine.context import Context
from ..._engine.safety import holds
from ..._kube.api_types import (
    CLAIM,
    NAMESPACE,
    POD,
    ROLE,
    ROLE_BINDING,
    SECRET,
    SERVICE,
    SERVICE_ACCOUNT,
    STATEFUL_SET,
    ApiType,
)
from ..._kube.client import ApiError
from ..._kube.diagnosis import find_troubles
from ..._kube.live import Live, unless_forbidden
from ..._kube.workloads import is_rolled_out, is_terminating
from ..names import MEMBERS_KUBECONFIG
from . import access
from .cluster import KubernetesCluster
from .identity import identifying_uids
from .kubeconfig import UnknownContext

_OWNED = (SECRET, SERVICE_ACCOUNT, ROLE, ROLE_BINDING, SERVICE, STATEFUL_SET)
_CONSTRAINTS = ApiType("security.openshift.io/v1", "SecurityContextConstraints", "securitycontextconstraints", False)


def observe_cluster(owner: Ref, name: str, live: Live) -> KubernetesCluster:
    existing = live.owned(owner, *_OWNED)
    unready = [body for ref, body in existing.items() if ref.kind == "StatefulSet" and not is_rolled_out(body)]
    # Empty if it does not exist. It is None if it may not be read, or if our objects show that it is there.
    namespace: Json | None = None
    if not existing or holds.deleted_but_held(existing.values()):
        namespace = unless_forbidden(lambda: live.get(NAMESPACE, "", owner.namespace) or {})
    return KubernetesCluster(
        name=name,
        owner=owner,
        has_namespace=namespace != {},
        is_namespace_terminating=bool(namespace and is_terminating(namespace)),
        is_openshift=_CONSTRAINTS.kind in live.client.served(_CONSTRAINTS.api_version),
        existing=existing,
        pods={ref.name: pod for ref, pod in live.owned(owner, POD).items()},
        claims={claim["metadata"]["name"]: claim for claim in live.items(CLAIM, owner.namespace)},
        troubles={Ref.of(body).name: list(find_troubles(live, [body])) for body in unready},
    )


def observe_members(
    central: KubernetesCluster, names: Iterable[str], live: Live, context: Context, dispensable: Collection[str] = ()
) -> dict[str, KubernetesCluster]:
    """Returns all clusters by name, the central one first. Names that lead to one cluster share a Cluster.

    A `dispensable` cluster that denies us access counts as unreachable. Any other that does so stops the run.
    """
    owner = central.owner
    clusters = {"": central}
    members = sorted(set(names) - {""})
    if not members:
        return clusters
    recorded = central.record.indexes.cluster_names
    if set(members) - recorded - set(context.connection.contexts()):
        live.given(SECRET, owner.namespace, MEMBERS_KUBECONFIG)  # waited for, if it is about to be made
    uids_by_cluster = {central: identifying_uids("", owner.namespace, live, context)}
    for name in members:
        try:
            clusters[name] = _observe_member(owner, name, uids_by_cluster, live, context)
        except UnknownContext as error:
            if name not in recorded:
                raise
            # People remove the contexts of clusters that are gone.
            clusters[name] = KubernetesCluster(name=name, owner=owner, unreachable=str(error))
        except DaytwoError as error:
            if access.is_outage(error):
                access.note_outage(context, owner.namespace, name, error)
            elif not (name in dispensable and _denies_access(error)):
                raise Refusal(f"in {name}: {error}") from None
            clusters[name] = KubernetesCluster(name=name, owner=owner, unreachable=context.safe_text(error))
    return clusters


def _observe_member(
    owner: Ref, name: str, uids_by_cluster: dict[KubernetesCluster, set[str]], central_live: Live, context: Context
) -> KubernetesCluster:
    """Returns the cluster that this name leads to. One that has not been read yet is added to `uids_by_cluster`."""
    if reason := access.noted_outage(context, owner.namespace, name):
        return KubernetesCluster(name=name, owner=owner, unreachable=reason)
    live = access.live_of(central_live, context, owner.namespace, name)
    uids = identifying_uids(name, owner.namespace, live, context)
    for cluster, its_uids in uids_by_cluster.items():
        if uids & its_uids:
            return cluster
    cluster = observe_cluster(owner, name, live)
    uids_by_cluster[cluster] = uids
    return cluster


def _denies_access(error: DaytwoError) -> bool:
    return isinstance(error, Refusal) or (isinstance(error, ApiError) and error.status in (401, 403))

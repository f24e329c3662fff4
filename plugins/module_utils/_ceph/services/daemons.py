"""What the cluster's steps for metadata servers and for gateways share.

These steps run for the CephCluster, as in an upgrade. So they go by the accepted specs of its file systems and stores.
"""

from __future__ import annotations

from typing import TypeVar

from ..._core.errors import Refusal
from ..._core.objects import Ref, labels_of
from ..._core.resources import as_stored
from ..._core.spec import Section
from ..._engine.plan import Plan, in_turn
from ..._engine.record import record_ref
from ..model.cluster import Cluster
from ..restarts import stages
from ..step import held_back

S = TypeVar("S", bound=Section)


def accepted_specs(cluster: Cluster, kind: str, declaration: type[S]) -> dict[str, S]:
    """The accepted spec of each resource of this kind that is not being deleted, by its name."""
    specs = {}
    for ref, record in cluster.dependants.items():
        if ref.kind == kind and not record.deleting:
            specs[ref.name] = as_stored(ref, record.spec, declaration).spec
    return specs


def refuse_daemons_without_record(cluster: Cluster, daemon_type: str, owner_label: str, owner_kind: str) -> None:
    """Refuses if an outdated daemon's resource has lost its record.

    That daemon would stay on the old release, and the upgrade would seem complete.
    """
    if not cluster.release:
        return
    for name in stages.outdated(cluster, daemon_type):
        deployment = cluster.daemons(daemon_type)[name]
        owner = Ref(owner_kind, cluster.ref.namespace, labels_of(deployment).get(owner_label, ""))
        if owner not in cluster.dependants and not cluster.is_exempt(daemon_type, name):
            raise Refusal(
                f"{daemon_type}.{name} cannot be upgraded, since {record_ref(owner)} with its spec is gone. "
                f"Apply the manifest of {owner} with -e adopt={owner.handle}"
            )


def one_resource_at_a_time(cluster: Cluster, plans: list[Plan]) -> Plan:
    """Follows the resources' plans one after the other, once the cluster has an active manager."""
    if not plans:
        return Plan()
    plan = in_turn(*plans)
    return held_back(cluster, plan.all_actions, "manager") or plan

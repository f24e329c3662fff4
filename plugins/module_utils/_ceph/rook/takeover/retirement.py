"""Retiring Rook: its Helm releases, its operator, its resources and their CRDs go, and nothing goes with them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from ...._core.objects import Json, Ref, group_of, uid_of
from ...._engine.actions import Delete
from ...._engine.plan import Action, Plan, in_turn
from ...._engine.safety.destruction import Destroy, Target
from ...._kube.api_types import CRD
from ...._kube.live import Live
from ...._kube.workloads import is_terminating
from ... import names
from ...model import inherited
from ...record.takeover import Stage, TakeoverNote
from .. import api, marks
from ..actions import DeleteAlone, is_on_its_way_out, listed
from . import adoption, gitops
from .state import RooksCluster

_SIDECAR = "watch-active"


@dataclass(frozen=True)
class Installation:
    """What there is of Rook beyond the cluster's own resources."""

    helm_releases: Sequence[Json] = ()
    definitions: Sequence[Json] = ()
    read_at: float = field(default=0.0, compare=False)


def observe(cluster: RooksCluster, live: Live) -> Installation:
    definitions = [] if cluster.other_clusters else _rooks_definitions(live)
    operator = [cluster.operator.deployment] if cluster.operator and not cluster.other_clusters else []
    installed = [*operator, *definitions, *([cluster.custom_resource] if cluster.custom_resource else [])]
    return Installation(gitops.read_helm_releases(installed, live), definitions, live.started)


def _rooks_definitions(live: Live) -> list[Json]:
    definitions = live.items(CRD, metadata_only=True)
    return [body for body in definitions if _group_of(body) in api.GROUPS and not api.is_our_operators(body)]


def _group_of(definition: Json) -> str:
    return Ref.of(definition).name.partition(".")[2]


def blockers(cluster: RooksCluster) -> Iterator[str]:
    managers = [body for body in cluster.deployments_of("mgr") if inherited.is_inherited(body)]
    if with_sidecar := [body for body in managers if _has_sidecar(body)]:
        yield (
            f"Rook cannot be retired yet: {listed(with_sidecar)} reads Rook's CephCluster to point the Services at "
            "the active manager. Take over without retire_rook, and run apply first"
        )


def _has_sidecar(manager: Json) -> bool:
    return any(container["name"] == _SIDECAR for container in inherited.containers_of(manager))


def plan(cluster: RooksCluster, installation: Installation, note: TakeoverNote) -> Plan:
    """`note` is as it is once the cluster has been taken over."""
    resources = _resources_to_delete(cluster)
    operator = [cluster.operator.deployment] if cluster.operator and not cluster.other_clusters else []
    definitions = _definitions_to_delete(cluster, installation, resources)
    if not (resources or operator or definitions) and note.stage is Stage.RETIRED:
        return Plan()

    retiring = note
    if note.stage is not Stage.RETIRING and resources:
        retiring = replace(note, stage=Stage.RETIRING).with_resources([api.portable(body) for body in resources])
    retired = replace(retiring, stage=Stage.RETIRED)
    steps = in_turn(
        retiring.store(cluster.ref, "Rook's resources as they are now", note),
        # First, because `helm uninstall` would delete the storage.
        [Delete.of(secret, "so that Helm forgets the release") for secret in installation.helm_releases],
        _disownings(cluster, resources),
        _deleting_alone(operator),
        _deleting_alone([body for body in resources if body["kind"] != names.KIND]),
        _deleting_alone([body for body in resources if body["kind"] == names.KIND]),
        [_deletion_of_definition(body, installation) for body in definitions if not is_terminating(body)],
        Plan(waiting_for=f"{len(definitions)} CRDs to be gone" if definitions else ""),
        retired.store(cluster.ref, "that Rook is retired", retiring),
    )
    return replace(steps, warnings=_warnings(cluster, installation, definitions))


def _resources_to_delete(cluster: RooksCluster) -> list[Json]:
    """With the last cluster, Rook's resources in other namespaces go too, such as a bucket's notifications."""
    strays = [body for body in cluster.other_resources if body["apiVersion"] == api.CLUSTER.api_version]
    return [*cluster.resources, *([] if cluster.other_clusters else strays)]


def _definitions_to_delete(cluster: RooksCluster, installation: Installation, resources: list[Json]) -> list[Json]:
    """Other provisioners use the kinds of bucket claims too. A CRD would take their resources with it."""
    going = {uid_of(body) for body in resources}
    in_use = {group_of(body["apiVersion"]) for body in cluster.other_resources if uid_of(body) not in going}
    return [body for body in installation.definitions if _group_of(body) not in in_use]


def _disownings(cluster: RooksCluster, resources: list[Json]) -> list[Action]:
    """Frees the children of the resources that were not taken over. Those of the others are free already."""
    owner_uids = {uid_of(body) for body in resources} - cluster.taken_uids
    owned = [body for _ref, body in sorted(cluster.objects.items()) if marks.is_owned_by(body, owner_uids)]
    return [adoption.disowning(body, owner_uids) for body in owned]


def _deleting_alone(bodies: list[Json]) -> Plan:
    """Deletes them as orphans, so that Kubernetes keeps even a child of a kind that we do not know."""
    to_delete = [body for body in bodies if not is_on_its_way_out(body)]
    return Plan(
        actions=[DeleteAlone.of(body, "Rook's; what it has made stays") for body in to_delete],
        waiting_for=f"{listed(bodies)} to be gone" if bodies else "",
    )


def _deletion_of_definition(definition: Json, installation: Installation) -> Action:
    # Its turn comes only in a look that has found no resource of its kind.
    return Destroy.of(Delete.of(definition), [Target.empty(str(Ref.of(definition)), installation.read_at)])


def _warnings(cluster: RooksCluster, installation: Installation, definitions: list[Json]) -> list[str]:
    warnings = [
        f"keep {keeper.ref} suspended until Rook is out of Git, and let nothing prune what it has applied: "
        "that includes the daemons' service accounts, the CSI drivers and the namespace"
        for keeper in cluster.keepers
    ]
    if cluster.other_clusters:
        warnings.append(f"Rook's operator and CRDs stay until {listed(cluster.other_clusters)} is retired too")
    elif kept := [body for body in installation.definitions if body not in definitions]:
        warnings.append(f"{listed(kept)} stay, because another provisioner's buckets are of those kinds")
    return warnings

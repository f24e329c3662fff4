"""The claims of monitors: made before a monitor starts, grown with the template, and deleted once it has left."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..._core.errors import Refusal
from ..._core.objects import Json, Ref, dig, merged
from ..._engine.actions import CreateOwn
from ..._engine.plan import Action, Plan
from ..._engine.safety import holds
from ..._engine.safety.destruction import Destroy, Target
from ..._kube.api_types import CLAIM
from ..._kube.live import Live
from ..._kube.quantities import quantity
from ..._kube.workloads import is_terminating
from ..model import claim_growth, monitor_claims, protection
from ..model.cluster import Cluster
from ..pods.metadata import daemon_labels
from ..record.monitor import Monitor
from ..spec.monitor_claims import MonitorClaimTemplate


@dataclass(frozen=True)
class Claims:
    by_name: Mapping[str, Json] = field(default_factory=dict)
    # The names of those whose StorageClass lets them grow.
    expandable: frozenset[str] = frozenset()
    read_at: float = field(default_factory=time.monotonic, compare=False)

    @property
    def deleted(self) -> frozenset[str]:
        """The names of those that have a volume, and that only a finalizer keeps. No new pod can mount them."""
        bound = {name: claim for name, claim in self.by_name.items() if dig(claim, "status", "phase") == "Bound"}
        return frozenset(name for name, claim in bound.items() if is_terminating(claim))


def observe(cluster: Cluster, live: Live) -> Claims:
    if not cluster.spec.mon.volume_claim_template and not any(monitor.claim for monitor in cluster.monitors):
        return Claims()
    by_name = monitor_claims.read(cluster.ref, live)
    too_small = [name for name, claim in by_name.items() if _is_too_small(cluster, claim)]
    return Claims(by_name, frozenset(name for name in too_small if claim_growth.can_grow(by_name[name], live)))


def changes(cluster: Cluster, claims: Claims, monitors: Sequence[Monitor]) -> list[Action]:
    """Creates the missing claims of these monitors, and grows those that are smaller than the template."""
    template = cluster.spec.mon.volume_claim_template or MonitorClaimTemplate()
    actions: list[Action] = []
    for monitor in monitors:
        if not monitor.claim or monitor.retiring:
            continue
        live = claims.by_name.get(monitor.claim)
        if not live and not _may_come_back(cluster):
            claim = _claim(cluster, template, monitor)
            actions.append(CreateOwn.of(claim, f"for mon.{monitor.name}"))
        elif live and monitor.claim in claims.expandable:
            actions.append(claim_growth.expand(live, str(template.size)))
    return actions


def _may_come_back(cluster: Cluster) -> bool:
    """Without a quorum to fill it, a blank claim would only take the name that the old volume needs."""
    return cluster.record.has_had_quorum and not cluster.report


def remaking(cluster: Cluster, claims: Claims) -> Plan:
    """Makes a claim anew that never got a volume, once the template has another class, as after a typing error."""
    for monitor in cluster.active_monitors:
        claim = claims.by_name.get(monitor.claim)
        if not claim or dig(claim, "status", "phase") != "Pending" or claim["spec"].get("volumeName"):
            continue
        name = str(Ref.of(claim))
        if _has_another_class(cluster, claim) and not is_terminating(claim):
            delete = holds.DeleteHeld(
                "delete", name, "it never got a volume, and the template has another class", claim
            )
            evidence = Target.empty(name, claims.read_at)
            return Plan(actions=[Destroy.of(delete, [evidence])], later=changes(cluster, Claims(), [monitor]))
    return Plan()


def _claim(cluster: Cluster, template: MonitorClaimTemplate, monitor: Monitor) -> Json:
    labels = daemon_labels(cluster, "mon", monitor.name)
    claim = CLAIM.build(cluster.ref.namespace, monitor.claim, labels, spec=template.claim_spec)
    return holds.held(merged({"metadata": template.metadata.as_json()}, claim))


def refuse_if_every_store_is_gone(cluster: Cluster, claims: Claims) -> None:
    """Blank claims would take the names under which the old volumes have to come back."""
    if cluster.report or not cluster.record.has_had_quorum or not cluster.monitors:
        return
    gone = [monitor.claim for monitor in cluster.monitors if monitor.claim and monitor.claim not in claims.by_name]
    if len(gone) == len(cluster.monitors):
        raise Refusal(
            f"the claims {', '.join(gone)} with the monitors' stores are gone, and blank ones would not open "
            "this cluster's data. Bind their volumes to claims with the same names and labels, or run ceph_recover"
        )


def deletion(cluster: Cluster, claims: Claims, monitor: Monitor) -> list[Action]:
    """Deletes the claim of a monitor that leaves. Ceph's report shows a quorum, which has all that it had."""
    claim = claims.by_name.get(monitor.claim)
    if not claim or not cluster.report:
        return []
    name = str(Ref.of(claim))
    delete = holds.DeleteHeld("delete", name, "the other monitors have its data", claim)
    return [Destroy.of(delete, [Target.empty(name, cluster.report.read_at)])]


def warnings(cluster: Cluster, claims: Claims) -> list[str]:
    found = protection.about_deleted_claims(claims.by_name.values())
    in_use = {monitor.claim for monitor in cluster.monitors}
    for name, claim in claims.by_name.items():
        if name not in in_use:
            found.append(f"no monitor uses the claim {name}. Before you delete it, run {holds.how_to_let_go([claim])}")
        elif _has_another_class(cluster, claim):
            found.append(f"the claim {name} keeps its StorageClass; the template holds for new monitors only")
        elif _is_too_small(cluster, claim) and name not in claims.expandable:
            found.append(f"the claim {name} keeps its size; {claim_growth.WHY_NOT}")
    return found


def _is_too_small(cluster: Cluster, claim: Json) -> bool:
    template = cluster.spec.mon.volume_claim_template
    requested = quantity(dig(claim, "spec", "resources", "requests", "storage")) or 0
    return template is not None and requested < (quantity(template.size) or 0)


def _has_another_class(cluster: Cluster, claim: Json) -> bool:
    template = cluster.spec.mon.volume_claim_template
    wanted = template.spec.storage_class_name if template else None
    return wanted is not None and wanted != claim["spec"].get("storageClassName")

"""Everything that the OSDs need, before restart_gates.py says what may be done now."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

from ..._core.errors import Refusal
from ..._core.objects import Json, Ref
from ..._engine.actions import Apply, Delete, Foreseen
from ..._engine.converge import applies, prunes
from ..._engine.plan import Action, Plan
from ..._engine.safety import holds
from ..model import protection
from ..model.cluster import has_do_not_reconcile_label
from ..restarts.changes import DaemonChanges
from . import claim_sizes, device_classes, device_sets, drains, encryption_keys, recovery_watcher, warnings
from .disks import closing
from .disks.provisioning import Provisioning, provision
from .inventory import deployment_changes, osds_to_run
from .placement import Placements
from .removal import actions as removal_actions
from .removal import lost_osds, purge_conditions
from .removal.candidates import removals_under_way
from .replacement import filling
from .state import OsdState


@dataclass(frozen=True, kw_only=True)
class PendingWork:
    cluster: OsdState
    placements: Placements
    changes: DaemonChanges
    disks: Provisioning
    # Finalizers, keys, replacements, the sizes of claims, the flags and budgets for drains, and pruning.
    upkeep: list[Action]
    # Taking lost OSDs out, and returned ones in.
    losses: Plan
    removal: Plan
    unverified: str

    @cached_property
    def restarts(self) -> list[Apply]:
        """The restarts that this run foresees. An OSD that is about to be removed has none."""
        deleted = {action.target for action in self.removal.all_actions if action.verb == "delete"}
        return [restart for restart in self.changes.foreseen_restarts if restart.target not in deleted]

    @cached_property
    def foreseen(self) -> list[Action]:
        """All the actions, for a plan that can take none of them yet."""
        return [
            *self.disks.actions,
            *self.disks.later,
            *self.upkeep,
            *self.losses.actions,
            *self.removal.all_actions,
            *self.changes.at_once,
            *self.restarts,
        ]

    @property
    def is_empty(self) -> bool:
        return not self.foreseen and not self.changes.restarts

    @cached_property
    def warnings(self) -> list[str]:
        cluster = self.cluster
        return [
            *self.disks.warnings,
            *warnings.about_skipped_disks(cluster, self.disks.skipped),
            *filling.warnings(cluster),
            *device_classes.warnings(cluster),
            *claim_sizes.warnings(cluster),
            *warnings.about_other_formats(cluster),
            *warnings.about_osds_in_rooks_pods(cluster),
            *warnings.about_lost_keys(cluster, self.placements, cluster.lost_keys),
            *warnings.about_changed_topology(cluster, self.placements),
            *warnings.about_fragile_release(cluster),
            *warnings.about_osds_that_could_be_removed(cluster, self.placements),
            *self.losses.warnings,
            *warnings.about_unreadable_disks(cluster),
            *protection.about_deleted_claims(cluster.claims.values()),
        ]

    @property
    def details(self) -> Json:
        """What the module returns about the OSDs."""
        return {"osds": len(self.placements), "skipped_disks": [disk.as_json() for disk in self.disks.skipped]}

    @cached_property
    def safe_changes(self) -> Plan:
        """The plan for all that stops no OSD that serves, with removals and restarts as foreseen."""
        return Plan(
            actions=[*self.disks.actions, *self.upkeep, *self.losses.actions, *self.changes.at_once],
            later=[*self.disks.later, *self.removal.all_actions, *self.restarts],
            waiting_for=self.disks.waiting_for,
            watch=self.disks.running_jobs,
            unverified=self.unverified,
            warnings=self.warnings,
            details=self.details,
        )


def pending_work(cluster: OsdState) -> PendingWork:
    placements = osds_to_run(cluster)
    changes = deployment_changes(cluster, placements)
    disks = provision(cluster)
    under_way = {cluster.osds_by_uuid[uuid].id for uuid in removals_under_way(cluster)}
    being_removed = under_way | cluster.confirmed
    losses = lost_osds.plan(cluster, placements, being_removed)
    upkeep = _upkeep(cluster, placements, being_removed)

    unverified = disks.unverified
    if disks.may_add_osds:
        removal = Plan(later=removal_actions.foreseen_removals(cluster, placements, cluster.confirmed))
    else:
        removal = purge_conditions.plan(cluster, placements, cluster.confirmed, cluster.safe_to_destroy)
        if losses.actions:
            of_lost_osds = removal_actions.foreseen_removals_of_lost_osds(cluster, placements, being_removed)
            removal = _followed_by(removal, of_lost_osds)
            if of_lost_osds and not unverified:
                unverified = "whether Ceph can do without the lost OSDs at once"
    removal = _followed_by(removal, _foreseen_pruning_after(removal, cluster, placements))
    disks.later += [*filling.foreseen_retries(cluster), *claim_sizes.foreseen_restarts(cluster, placements)]

    return PendingWork(
        cluster=cluster,
        placements=placements,
        changes=changes,
        disks=disks,
        upkeep=upkeep,
        losses=losses,
        removal=removal,
        unverified=unverified,
    )


def _followed_by(plan: Plan, foreseen: list[Action]) -> Plan:
    return replace(plan, later=[*plan.later, *foreseen])


def _upkeep(cluster: OsdState, placements: Placements, being_removed: set[int]) -> list[Action]:
    staying = [osd for osd in placements.values() if osd.id not in being_removed]
    watcher_and_budgets = drains.watcher_and_budgets(cluster, placements)
    claims = [device_sets.claims_of_osd(cluster.claims, osd.claim) for osd in staying if osd.claim]
    actions = holds.hold(claim for by_role in claims for claim in by_role.values())
    actions += encryption_keys.copies(cluster, [osd for osd in staying if osd.uuid not in cluster.lost_keys])
    actions += removal_actions.keys_left_behind(cluster)
    actions += filling.actions(cluster, placements)
    actions += claim_sizes.expansions(cluster)
    actions += closing.tidy_up(cluster)
    actions += drains.noout_on_drained_host(cluster, placements)
    if drains.needs_watcher(cluster, placements):
        actions += recovery_watcher.key(cluster)
    actions += applies(watcher_and_budgets, cluster.existing)

    # This prunes the Deployments of OSDs that were purged or may stop, and a budget that is no longer asked for.
    in_use = _deployments_in_use(cluster, placements)
    refuse_if_the_monitors_know_no_osd(cluster, in_use)
    actions += prunes([*watcher_and_budgets, *in_use], cluster.existing, "osd")
    return actions


def _deployments_in_use(cluster: OsdState, placements: Placements) -> list[Json]:
    return [
        deployment
        for osd_id, deployment in cluster.daemons("osd").items()
        if int(osd_id) in placements or has_do_not_reconcile_label(deployment)
    ]


def refuse_if_the_monitors_know_no_osd(cluster: OsdState, deployments_in_use: list[Json]) -> None:
    if len(cluster.daemons("osd")) > 1 and not deployments_in_use:
        raise Refusal(
            "the monitors know none of this cluster's OSDs, so their store was lost. Do not wipe the disks; "
            "run ceph_recover"
        )


def _foreseen_pruning_after(removal: Plan, cluster: OsdState, placements: Placements) -> list[Action]:
    """What becomes of the watcher and the budgets without the purged OSDs.

    It is only shown: the upkeep does it, once those OSDs have no placements.
    """
    purged = {action.target for action in removal.all_actions if action.verb == "purge"}
    if not purged:
        return []
    staying = {osd_id: osd for osd_id, osd in placements.items() if f"osd.{osd_id}" not in purged}
    wanted_now = {Ref.of(body): body for body in drains.watcher_and_budgets(cluster, placements)}
    wanted_then = {Ref.of(body): body for body in drains.watcher_and_budgets(cluster, staying)}
    unwanted = wanted_now.keys() - wanted_then.keys()
    return [
        *(Foreseen("update", str(ref), "") for ref, body in wanted_then.items() if body != wanted_now.get(ref)),
        *(Delete.of(body, "no longer wanted") for ref, body in cluster.existing.items() if ref in unwanted),
    ]

"""What the steps of a CephCluster share: one Lease, the guards, and holding back until their turn."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from .._core.errors import Refusal
from .._core.objects import Json, Ref
from .._core.resources import Resource
from .._engine.plan import Action, Plan
from .._engine.step import Step
from . import guards, names, record_repair
from .cluster import Cluster, Site, with_repaired_record
from .spec import CephClusterSpec

Seen = TypeVar("Seen", bound=Cluster)

GATE_OPTIONS: Json = {"ignore_health_codes": {"type": "list", "elements": "str", "default": []}}


def cluster_lease(ref: Ref) -> Ref:
    return Ref("Lease", ref.namespace, "daytwo-ceph")


class ClusterStep(Step[CephClusterSpec, Seen]):
    kind = names.KIND
    declaration = CephClusterSpec
    keeps_lease = True
    poll_seconds = 0.5
    accepts_spec = True
    needs_ceph = True

    @abstractmethod
    def plan(self, cluster: Seen) -> Plan: ...

    def lease(self, ref: Ref) -> Ref:
        return cluster_lease(ref)

    def decide(self, resource: Resource[CephClusterSpec], seen: Seen) -> Plan:
        current = with_repaired_record(seen)
        guards.refuse_healing_by_an_old_spec(seen, current)
        plan = self._decide_on(current)
        if repairs := record_repair.repairs(seen.record, current.record):
            return replace(plan, actions=repairs, later=plan.all_actions)
        copying = seen.spare.updates(seen.record) if seen.spare else []
        return replace(plan, actions=[*copying, *plan.actions]) if copying else plan

    def _decide_on(self, seen: Seen) -> Plan:
        if seen.healing and seen.record.get("spec") != seen.given_spec:
            return Plan(waiting_for="the next heal, since another spec has been applied meanwhile", paused=True)
        guards.refuse_unsafe(seen)
        if seen.healing and seen.record.get("deleting"):
            raise Refusal("it was deleted; apply its manifest to bring it back")
        plan = self.plan(seen)
        if self.needs_ceph:
            plan = unless_silent(seen, plan)
        if (
            self.accepts_spec
            and seen.identity
            and seen.release
            and seen.release.is_pulled
            and (accepting := accept(seen))
        ):
            # Before it is acted on, whichever step is the first to see it.
            return replace(plan, actions=accepting, later=plan.all_actions)
        return plan


def accept(cluster: Cluster) -> list[Action]:
    pulling = {"image": cluster.named_image, "secrets": list(cluster.images.pull_secrets)}
    return cluster.record.remember(
        "the accepted spec",
        spec=cluster.given_spec,
        pulling=pulling,
        override=cluster.override or None,
        deleting=None,
        **cluster.image_settings_to_store,
    )


def unless_silent(site: Site, plan: Plan) -> Plan:
    """Options, OSDs, pools and keys are all read from Ceph, so without its answer most of a plan is missing."""
    if site.report or not (site.was_asked and site.record.get("has_had_quorum")):
        return plan
    if site.daemons("mon") and not site.record.get("sole_survivor"):
        return replace(plan, blind=site.silence)
    # Brought back after a deletion or a lost quorum. That it is silent is no surprise, and the run will start it.
    return replace(plan, unverified=plan.unverified or "whatever Ceph reports once its monitors have a quorum")


def held_back(cluster: Cluster, foreseen: Sequence[Action], needs: str = "quorum") -> Plan | None:
    """The plan of a step whose turn has not come. `needs` is one of the stages below."""
    stages = [
        ("release", cluster.release and cluster.release.is_pulled, "the version of the image (ceph_version)", True),
        ("identity", cluster.identity, "the cluster's keys (ceph_identity)", True),
        ("monitors", cluster.daemons("mon"), "the monitors (ceph_mon)", True),
        ("quorum", cluster.report, cluster.silence, False),
        ("", cluster.daemons("mgr"), "a manager (ceph_mgr)", True),
        ("manager", cluster.report and cluster.report.managers.available, "a manager to become active", False),
    ]
    for stage, is_there, what, is_blocked in stages:
        if not is_there:
            unverified = "" if cluster.release or not foreseen else f"the version in {cluster.named_image}"
            watch = [*cluster.daemons("mon").values(), *cluster.daemons("mgr").values()]
            return Plan(later=foreseen, waiting_for=what, blocked=is_blocked, unverified=unverified, watch=watch)
        if stage == needs:
            break
    return None

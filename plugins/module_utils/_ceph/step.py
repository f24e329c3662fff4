"""What the steps of a CephCluster share: one Lease, the guards, and waiting for the steps before them.

PREREQUISITES can hold back a restart, as can guards.py, restarts/gates.py and osd/restart_gates.py.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from .._core.kinds import Resource
from .._core.objects import Json, Ref
from .._engine.plan import Action, Plan
from .._engine.step import Step
from . import guards, names
from .consequences import with_consequences
from .model import record_repair
from .model.cluster import Cluster, ExistingCluster
from .model.record_repair import with_repaired_record
from .record.cluster import PullSettings
from .spec.cluster import CephClusterSpec

Observed = TypeVar("Observed", bound=Cluster)

GATE_OPTIONS: Json = {"ignore_health_codes": {"type": "list", "elements": "str", "default": []}}


def cluster_lease(ref: Ref) -> Ref:
    return Ref("Lease", ref.namespace, "daytwo-ceph")


class ClusterStep(Step[CephClusterSpec, Observed]):
    kind = names.KIND
    declaration = CephClusterSpec
    keeps_lease = True
    poll_seconds = 0.5
    # Whether the step stores a changed spec in the record.
    accepts_spec = True
    # Whether its plan is incomplete without Ceph's report.
    needs_ceph = True

    @abstractmethod
    def plan(self, cluster: Observed) -> Plan:
        """The step's own plan, for a cluster that has passed the guards."""

    def lease(self, ref: Ref) -> Ref:
        return cluster_lease(ref)

    def decide(self, resource: Resource[CephClusterSpec], as_stored: Observed) -> Plan:
        """Plans on the repaired record, and stores the repairs and the spare copy before anything else."""
        repaired = with_repaired_record(as_stored)
        guards.refuse_healing_by_an_old_spec(as_stored, repaired)
        plan = self._guarded_plan(repaired)
        if repairs := record_repair.repairs(as_stored.record, repaired.record):
            return replace(plan, actions=repairs, later=plan.all_actions)
        spare_updates = as_stored.spare.updates(as_stored.record) if as_stored.spare else []
        if spare_updates:
            return replace(plan, actions=[*spare_updates, *plan.actions])
        return plan

    def _guarded_plan(self, cluster: Observed) -> Plan:
        if stopped := stop_heal_if_another_spec_was_applied(cluster):
            return stopped
        guards.refuse_unsafe(cluster)
        plan = with_consequences(self.plan(cluster), cluster)
        if self.needs_ceph:
            plan = unless_silent(cluster, plan)
        if self.accepts_spec:
            plan = _store_the_spec_first(cluster, plan)
        return plan


def stop_heal_if_another_spec_was_applied(cluster: Cluster) -> Plan | None:
    if cluster.healing and not cluster.has_accepted_spec:
        return Plan(waiting_for="the next heal, since another spec has been applied meanwhile", paused=True)
    return None


def _store_the_spec_first(cluster: Cluster, plan: Plan) -> Plan:
    """Stores a changed spec before it is acted on, whichever step is the first to see it."""
    if not cluster.identity or not _is_image_pulled(cluster):
        return plan
    storing = accept(cluster)
    if not storing:
        return plan
    return replace(plan, actions=storing, later=plan.all_actions)


def accept(cluster: Cluster) -> list[Action]:
    """The write that makes this run's spec the accepted one, or nothing if it is."""
    return cluster.record.remember(
        "the accepted spec",
        spec=cluster.given_spec,
        pulling=PullSettings(cluster.named_image, cluster.images.pull_secrets),
        override=cluster.override or None,
        deleting=None,
        **cluster.image_settings_to_store,
    )


def unless_silent(cluster: ExistingCluster, plan: Plan) -> Plan:
    """Marks the plan as unknown or unverified if Ceph was asked and did not answer.

    Options, OSDs, pools and keys are all read from Ceph, so without its answer most of a plan is missing.
    """
    should_have_answered = cluster.was_asked and cluster.record.has_had_quorum
    if cluster.report or not should_have_answered:
        return plan
    if cluster.daemons("mon") and not cluster.record.sole_survivor:
        return replace(plan, cannot_plan_without=cluster.waiting_for_report)
    # It is being brought back after a deletion or a lost quorum. Its silence is no surprise, and the run will start it.
    return replace(plan, unverified=plan.unverified or "whatever Ceph reports once its monitors have a quorum")


def _is_image_pulled(cluster: Cluster) -> bool:
    return cluster.release is not None and cluster.release.pulled


def wait_for_the_image(cluster: Cluster) -> Plan | None:
    if _is_image_pulled(cluster):
        return None
    return Plan(waiting_for="the version of the image (ceph_version)", blocked=True)


def wait_for_the_keys(cluster: Cluster) -> Plan | None:
    if cluster.identity:
        return None
    return Plan(waiting_for="the cluster's keys (ceph_identity)", blocked=True)


def wait_for_monitors_to_be_deployed(cluster: Cluster) -> Plan | None:
    if cluster.daemons("mon"):
        return None
    return Plan(waiting_for="the monitors (ceph_mon)", blocked=True)


def wait_for_a_quorum(cluster: Cluster) -> Plan | None:
    if cluster.report:
        return None
    return Plan(waiting_for=cluster.waiting_for_report)


def wait_for_a_manager_to_be_deployed(cluster: Cluster) -> Plan | None:
    if cluster.daemons("mgr"):
        return None
    return Plan(waiting_for="a manager (ceph_mgr)", blocked=True)


def wait_for_an_active_manager(cluster: Cluster) -> Plan | None:
    if cluster.report and cluster.report.managers.available:
        return None
    return Plan(waiting_for="a manager to become active")


# In the order in which a cluster comes up. A step that needs one of them needs all before it too.
PREREQUISITES = {
    "release": wait_for_the_image,
    "identity": wait_for_the_keys,
    "monitors": wait_for_monitors_to_be_deployed,
    "quorum": wait_for_a_quorum,
    "deployed manager": wait_for_a_manager_to_be_deployed,
    "manager": wait_for_an_active_manager,
}


def held_back(cluster: Cluster, foreseen: Sequence[Action], needs: str = "quorum") -> Plan | None:
    """The plan of a step whose turn has not come, or None. `needs` names the last prerequisite that the step has."""
    for name, prerequisite in PREREQUISITES.items():
        if waiting := prerequisite(cluster):
            unverified = ""
            if foreseen and not cluster.release:
                unverified = f"the version in {cluster.named_image}"
            deployments = [*cluster.daemons("mon").values(), *cluster.daemons("mgr").values()]
            return replace(waiting, later=foreseen, unverified=unverified, watch=deployments)
        if name == needs:
            break
    return None

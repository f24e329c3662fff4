"""The step that shows an upgrade's plan, checks the user's approval of it, and stores where it is to pause."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ..._core.errors import InvalidInput, Refusal
from ..._core.kinds import Resource
from ..._core.objects import annotation, digest
from ..._engine.context import Context
from ..._engine.plan import Plan
from ..._kube import drift
from ..._kube.live import Live
from .. import names
from ..model.cluster import Cluster
from ..model.observe import observe_cluster
from ..model.report import Report
from ..pods.deployments import image_of
from ..record.cluster import Approval, Pause
from ..restarts import osd_batches, pause, stages
from ..spec.cluster import CephClusterSpec
from ..step import ClusterStep
from . import daemon_keys, rotation_need


@dataclass(frozen=True, kw_only=True)
class UpgradeState(Cluster):
    # Where this run is asked to pause.
    pause: Pause | None = None
    # The plan_digest that this run was given, or "".
    approved: str = ""


class UpgradeStep(ClusterStep[UpgradeState]):
    options = {
        **ClusterStep.options,
        "plan_digest": {"type": "str"},
        "pause_after": {"type": "str", "choices": ["", *stages.STAGES]},
        "pause_after_osds": {"type": "int", "default": 0},
    }
    accepts_spec = False

    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> UpgradeState:
        wanted_pause = _requested_pause(context.params["pause_after"], context.params["pause_after_osds"])
        cluster = observe_cluster(resource, live, context, ask_ceph=True)
        return UpgradeState(**cluster.as_fields(), pause=wanted_pause, approved=context.params["plan_digest"] or "")

    def plan(self, cluster: UpgradeState) -> Plan:
        if not cluster.all_daemons:
            raise Refusal("there is no running cluster to upgrade; use the apply playbook")
        if not cluster.report:
            return Plan(waiting_for=cluster.waiting_for_report)
        if _on_another_image(cluster, "osd"):
            osd_batches.refuse_unstoppable_pools(cluster)

        plan_digest = _plan_digest(cluster)
        approval = _checked_approval(cluster, plan_digest)
        pause_to_store = _pause_to_store(cluster)
        actions = cluster.record.remember("the approval and the pause", approval=approval, pause=pause_to_store)

        steps = _upgrade_steps(replace(cluster, record=cluster.record.with_values(pause=pause_to_store)))
        notes = [f"{number}. {step}" for number, step in enumerate(steps, start=1)]
        notes.append(f"plan_digest={plan_digest}")
        return Plan(actions=actions, notes=notes, details={"upgradePlan": steps, "planDigest": plan_digest})


def _requested_pause(daemon_type: str | None, osds: int) -> Pause | None:
    names_another_type = daemon_type and daemon_type != "osd"
    if osds < 0 or (osds and names_another_type):
        raise InvalidInput("pause_after_osds must be positive, and goes with no other pause_after than osd")
    if not daemon_type and not osds:
        return None
    return Pause(daemon_type or "osd", osds)


def _pause_to_store(cluster: UpgradeState) -> Pause | None:
    # An image that is yet to be probed may be refused, and must not set the earlier upgrade going.
    if not cluster.release and cluster.record.pause:
        return cluster.record.pause
    return cluster.pause


def _goal_digest(cluster: Cluster) -> str:
    """Returns a digest of what the upgrade leads to."""
    return digest([cluster.admin.identity.fsid, cluster.given_spec, cluster.named_image, cluster.override])


def _plan_digest(cluster: Cluster) -> str:
    """Returns a digest of what the upgrade leads to, and of the Deployments that it starts from."""
    deployments = sorted((body["metadata"]["name"], annotation(body, drift.APPLIED)) for body in cluster.all_daemons)
    # The letter keeps it text: ansible-core 2.19 reads digits as a number even under AWX's !unsafe tag.
    return f"p{digest([_goal_digest(cluster), deployments])}"


def _checked_approval(cluster: UpgradeState, plan_digest: str) -> Approval | None:
    """Returns the approval to store. Refuses one that was given for another plan."""
    if not cluster.approved:
        return cluster.record.approval
    approval = Approval(cluster.approved, _goal_digest(cluster))
    # The plan shrinks as it is carried out, so a stored approval holds for the runs that go on with it.
    if cluster.approved == plan_digest or approval == cluster.record.approval:
        return approval
    raise Refusal(
        f"the plan has changed since {cluster.approved} was approved; it is now {plan_digest}. See it with --check"
    )


def _upgrade_steps(cluster: Cluster) -> list[str]:
    """Describes what this run does, up to its pause, in one line for each step."""
    steps = []
    left_for_later = 0
    for daemon_type in stages.STAGES:
        restarts_allowed = pause.restarts_allowed(cluster, daemon_type)  # None for any number
        for batch in _batches(cluster, daemon_type):
            restarting = batch
            if restarts_allowed is not None:
                restarting = batch[:restarts_allowed]
                restarts_allowed -= len(restarting)
            left_for_later += len(batch) - len(restarting)
            if restarting:
                steps.append(
                    f"{names.list_daemons(daemon_type, restarting, most=len(restarting))} to {cluster.named_image}"
                )

    rotation = _rotation_step(cluster)
    if where := pause.description(cluster):
        rest = f"{left_for_later} more daemons"
        if rotation:
            rest += f", and {rotation}"
        steps.append(f"pause {where}. Left for the run that resumes: {rest}")
    elif rotation:
        steps.append(rotation)
    return steps


def _on_another_image(cluster: Cluster, daemon_type: str) -> list[str]:
    """Returns the ids of the daemons that the upgrade is yet to restart."""
    return sorted(
        daemon_id
        for daemon_id, deployment in cluster.daemons(daemon_type).items()
        if not cluster.keeps_its_pod(daemon_type, daemon_id) and image_of(deployment) != cluster.image
    )


def _batches(cluster: Cluster, daemon_type: str) -> list[list[str]]:
    """Returns the groups of daemons that restart together, in their order."""
    daemon_ids = _on_another_image(cluster, daemon_type)
    if daemon_type != "osd":
        in_order = (cluster.report or Report()).in_restart_order(daemon_type, daemon_ids)
        return [[daemon_id] for daemon_id in in_order]
    batches = []
    for batch in osd_batches.batches_by_failure_domain(cluster, [int(osd_id) for osd_id in daemon_ids]):
        batches.append([str(osd_id) for osd_id in batch])
    return batches


def _rotation_step(cluster: Cluster) -> str:
    """Describes the rotation of keys that ends the upgrade, or returns "" if there is none."""
    daemon_types = ", ".join(daemon_type for daemon_type in stages.STAGES if cluster.daemons(daemon_type))
    step = f"new keys for the daemons, with one more restart of each that gets one ({daemon_types})"
    if rotation_need.is_due(cluster):
        return step
    if rotation_need.may_become_due(cluster):
        return f"{step}, if {daemon_keys.IMAGE_HAS_AES256K}"
    return ""

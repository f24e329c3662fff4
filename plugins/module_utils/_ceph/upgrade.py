"""The approval of an upgrade, and where it is to pause."""

from __future__ import annotations

from dataclasses import dataclass, replace

from .._core.errors import InvalidInput, Refusal
from .._core.objects import Json, annotation, digest
from .._core.resources import Resource
from .._engine.context import Context
from .._engine.plan import Plan
from .._kube import drift
from .._kube.live import Live
from . import daemon_keys, osd_restarts, pause, rolling
from .cluster import Cluster, observe_cluster
from .report import Report
from .spec import CephClusterSpec
from .step import ClusterStep


@dataclass(frozen=True, kw_only=True)
class UpgradeState(Cluster):
    pause: Json | None = None
    approved: str = ""


class UpgradeStep(ClusterStep[UpgradeState]):
    options = {
        **ClusterStep.options,
        "plan_digest": {"type": "str"},
        "pause_after": {"type": "str", "choices": ["", *rolling.STAGES]},
        "pause_after_osds": {"type": "int", "default": 0},
    }
    accepts_spec = False

    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> UpgradeState:
        stage, osds = context.params["pause_after"], context.params["pause_after_osds"]
        if osds < 0 or (osds and stage not in (None, "", "osd")):
            raise InvalidInput("pause_after_osds must be positive, and goes with no other pause_after than osd")
        cluster = observe_cluster(resource, live, context, ask_ceph=True)
        wanted = {"after": stage or "osd", "osds": osds} if stage or osds else None
        return UpgradeState(**cluster.as_fields(), pause=wanted, approved=context.params["plan_digest"] or "")

    def plan(self, cluster: UpgradeState) -> Plan:
        if not cluster.all_daemons:
            raise Refusal("there is no running cluster to upgrade; use the apply playbook")
        if not cluster.report:
            return Plan(waiting_for=cluster.silence)
        goal = digest([cluster.admin.identity.fsid, cluster.given_spec, cluster.named_image, cluster.override])
        if _pending(cluster, "osd"):
            osd_restarts.refuse_unstoppable_pools(cluster)
        daemons = sorted((body["metadata"]["name"], annotation(body, drift.APPLIED)) for body in cluster.all_daemons)
        # The letter keeps it text: ansible-core 2.19 reads digits as a number even under AWX's !unsafe tag.
        current = f"p{digest([goal, daemons])}"
        # The plan shrinks as it is carried out, so its approval is kept for the runs that go on with it.
        approval = {"digest": cluster.approved, "goal": goal} if cluster.approved else cluster.record.get("approval")
        if cluster.approved not in ("", current) and approval != cluster.record.get("approval"):
            raise Refusal(
                f"the plan has changed since {cluster.approved} was approved; it is now {current}. See it with --check"
            )
        # An image that is yet to be probed may be refused, and must not set the earlier upgrade going.
        where = cluster.pause if cluster.release else cluster.record.get("pause", cluster.pause)
        actions = cluster.record.remember("the approval and the pause", approval=approval, pause=where)
        stored = replace(cluster.record, values={**cluster.record.values, "pause": where})
        order = _order(replace(cluster, record=stored))
        notes = [*(f"{number}. {step}" for number, step in enumerate(order, 1)), f"plan_digest={current}"]
        return Plan(actions=actions, notes=notes, details={"upgradePlan": order, "planDigest": current})


def _pending(cluster: Cluster, daemon_type: str) -> list[str]:
    images = {
        name: body["spec"]["template"]["spec"]["containers"][0]["image"]
        for name, body in cluster.daemons(daemon_type).items()
        if not cluster.is_exempt(daemon_type, name)
    }
    return sorted(name for name, image in images.items() if image != cluster.image)


def _batches(cluster: Cluster, stage: str) -> list[list[str]]:
    """The daemons that restart together, in their order."""
    pending = _pending(cluster, stage)
    if stage == "osd":
        return [list(map(str, batch)) for batch in osd_restarts.batches(cluster, map(int, pending))]
    return [[name] for name in (cluster.report or Report()).in_restart_order(stage, pending)]


def _order(cluster: Cluster) -> list[str]:
    """What this run does, up to its pause."""
    lines, left = [], 0
    for stage in rolling.STAGES:
        allowed = rolling.allowance(cluster, stage)
        for batch in _batches(cluster, stage):
            restarting = batch[:allowed]
            allowed = None if allowed is None else allowed - len(restarting)
            left += len(batch) - len(restarting)
            if restarting:
                lines.append(f"{rolling.listed(stage, restarting, most=len(restarting))} to {cluster.named_image}")
    rotation = _rotation(cluster)
    if where := pause.description(cluster):
        rest = f"{left} more daemons" + ("".join(f", and {line}" for line in rotation))
        return [*lines, f"pause {where}. Left for the run that resumes: {rest}"]
    return [*lines, *rotation]


def _rotation(cluster: Cluster) -> list[str]:
    stages = ", ".join(stage for stage in rolling.STAGES if cluster.daemons(stage))
    line = f"new keys for the daemons, with one more restart of each that gets one ({stages})"
    if daemon_keys.is_due(cluster):
        return [line]
    return [f"{line}, if {daemon_keys.IMAGE_HAS_AES256K}"] if daemon_keys.may_become_due(cluster) else []

"""Work that somebody has begun and not ended: a change of hands, a maintenance, an upgrade, a recovery, a deletion."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ..._core.objects import Json, dig, labels_of
from ..._engine.doctor.commands import YOUR_MANIFESTS
from ..._engine.doctor.findings import Depth, Finding, Remedy, Severity
from ..._engine.doctor.parts import refs_of
from ..._kube.scheduling import HOSTNAME
from ..model.protection import about_deleted_secrets
from ..record.takeover import Stage
from ..restarts import pause
from .state import CephState


def other_owner(state: CephState) -> Iterator[Finding]:
    if not state.other_owner:
        return
    was_handed_back = state.takeover is not None and state.takeover.stage is Stage.HANDED_BACK
    yield Finding(
        code="other-owner",
        severity=Severity.NOTE if was_handed_back else Severity.WARNING,
        depth=Depth.INTENDED,
        resources=[state.ref],
        cause=f"no run changes anything in {state.ref.namespace}, because it is managed by {state.other_owner}",
    )


def maintenance(state: CephState) -> Iterator[Finding]:
    """It accounts for all of the cluster that is on that node, even if the node is switched off meanwhile."""
    hostname = state.host_in_maintenance
    if not hostname:
        return
    pods = [pod for pod in (*state.parts.pods, *state.driver_parts.pods) if _hostname_of(pod, state) == hostname]
    pinned = [body for body in state.all_daemons if _hostname_of(body["spec"]["template"], state) == hostname]
    monitors = [state.deployment_ref("mon", each.name) for each in state.monitors if each.is_on(hostname)]
    ending = state.playbook("ceph_maintenance", node=hostname, maintenance="exit")
    yield Finding(
        code="maintenance",
        severity=Severity.NOTE,
        depth=Depth.INTENDED,
        resources=[state.ref],
        cause=f"{hostname} is in maintenance, so its monitor and OSDs are stopped",
        remedies=[Remedy("When the node is back and uncordoned, end the maintenance:", ending)],
        explains=refs_of([*pods, *pinned]) | {state.ref, *monitors} | state.checks("OSD_FLAGS"),
    )


def _hostname_of(pod: Json, state: CephState) -> str:
    node = (state.parts.nodes or {}).get(pod["spec"].get("nodeName", ""), {})
    return labels_of(node).get(HOSTNAME) or str(dig(pod, "spec", "nodeSelector", HOSTNAME, default=""))


def paused_upgrade(state: CephState) -> Iterator[Finding]:
    where = pause.description(state)
    if not where:
        return
    checks = state.report.checks if state.report else ()
    # Only the end of the upgrade replaces the daemons' keys.
    of_old_keys = [check for check in checks if check.is_about_old_keys]
    explains = state.checks("DAEMON_OLD_VERSION", *(check.code for check in of_old_keys))
    if any(check.is_error for check in of_old_keys):
        explains |= {state.ref}
    image = dig(state.record.spec, "cephVersion", "image")
    yield Finding(
        code="paused-upgrade",
        severity=Severity.WARNING,
        depth=Depth.INTENDED,
        resources=[state.ref],
        cause=f"the upgrade to {image} is paused {where}",
        remedies=[Remedy("Resume it:", state.commands.with_manifests("ceph_upgrade"))],
        explains=explains,
    )


def recovery_or_deletion(state: CephState) -> Finding | None:
    """Either stops daemons on purpose, so that a heal would be the wrong advice."""
    if state.is_being_recovered:
        work = "recovery"
        advice = "If no run is at it, finish it, with the variables that it was begun with:"
        command = state.commands.with_manifests("ceph_recover")
    elif state.record.deleting and state.all_daemons:
        work = "deletion"
        advice = "If no run is at it, repeat it with the manifests that it was begun with. This shows its plan:"
        # The doctor's own manifests may hold much more, and all of that would go too.
        command = replace(state.commands, manifests=YOUR_MANIFESTS).plan_of("delete")
    else:
        return None
    return Finding(
        code=f"unfinished-{work}",
        severity=Severity.WARNING,
        depth=Depth.INTENDED,
        resources=[state.ref],
        cause=f"a {work} of the cluster has begun, and is not finished",
        remedies=[Remedy(advice, command)],
        explains=frozenset([state.ref]),
    )


def deleted_keys(state: CephState) -> Iterator[Finding]:
    for text in about_deleted_secrets(state.existing.values()):
        yield Finding(code="deleted-keys", severity=Severity.ERROR, depth=Depth.KIND, resources=[state.ref], cause=text)

"""Leases that no run holds any more, and runs that are at work."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from ...._core.objects import Json, Ref, dig
from ...._kube.lease import DURATION_SECONDS
from ..commands import Commands
from ..findings import Depth, Finding, Remedy, Severity
from ..words import duration, seconds_since

# A run does not renew its Lease between two tasks, so one that has only just expired may still be in use.
STALE_SECONDS = 3 * DURATION_SECONDS


def usual_leases(resource: Ref) -> list[Ref]:
    """The resource's own Lease, and the one that stands for all of its kind in the namespace."""
    shared = f"daytwo-{resource.kind.lower()}"
    return [Ref("Lease", resource.namespace, name) for name in (f"{shared}-{resource.name}", shared)]


def holder_of(lease: Json | None, now: float) -> str:
    """The run that is using the Lease, or ""."""
    if not lease or _is_left_behind(lease, now) or _outlasts_any_run(lease, now):
        return ""
    return str(dig(lease, "spec", "holderIdentity", default=""))


def with_the_run_at_work(finding: Finding, runs: Mapping[Ref, str]) -> Finding:
    """A rollout makes daemons go down and resources unready, and nobody need act on that."""
    holder = next((runs[ref] for ref in finding.resources if ref in runs), "")
    if not holder or finding.depth not in (Depth.DAEMON, Depth.SYMPTOM):
        return finding
    advice = Remedy(f"The run {holder} is working on it now, and may be the cause. Look again when it has ended.")
    return replace(finding, remedies=[advice, *finding.remedies])


def stale_lease(lease: Json, resource: Ref, now: float, commands: Commands) -> Finding | None:
    holder = dig(lease, "spec", "holderIdentity")
    if not holder or holder_of(lease, now):
        return None
    ref = Ref.of(lease)
    delete = commands.kubectl(ref.namespace, "delete", "lease", ref.name)
    if _outlasts_any_run(lease, now):
        severity = Severity.ERROR
        cause = (
            f"{ref} of {holder} keeps every run out for another {duration(_seconds_left(lease, now))}, "
            f"although a run takes it for only {DURATION_SECONDS} seconds at a time"
        )
        remedies = [Remedy("If nobody has locked the resource on purpose, remove the Lease:", delete)]
    else:
        severity = Severity.WARNING
        cause = (
            f"the run {holder} last renewed {ref} {duration(_age(lease, now))} ago, and never gave it back. "
            "It was probably killed, and its work may be half done"
        )
        remedies = [
            commands.apply("Repeat the playbook that was cut short. If that was apply:"),
            Remedy("The Lease keeps no run out. If it is still there afterwards, remove it:", delete),
        ]
    return Finding(
        code="stale-lease", severity=severity, depth=Depth.KIND, resources=[resource], cause=cause, remedies=remedies
    )


def _age(lease: Json, now: float) -> float:
    return seconds_since(dig(lease, "spec", "renewTime") or lease["metadata"]["creationTimestamp"], now)


def _seconds_left(lease: Json, now: float) -> float:
    return float(dig(lease, "spec", "leaseDurationSeconds", default=0)) - _age(lease, now)


def _is_left_behind(lease: Json, now: float) -> bool:
    return _age(lease, now) > STALE_SECONDS and _seconds_left(lease, now) < 0


def _outlasts_any_run(lease: Json, now: float) -> bool:
    """It was written by hand, or under a clock that was ahead."""
    return _seconds_left(lease, now) > STALE_SECONDS

"""Examining resources of any kind, for the playbook `doctor` and for a wait that has failed. It only reads."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..._core.errors import DaytwoError, Unreachable
from ..._core.objects import Json, Ref
from ..._kube.api_types import LEASE
from ..._kube.client import ApiError
from ..._kube.live import Live
from ..context import Context
from .causes import claims, leases, nodes, pods, resources
from .commands import Commands
from .examination import Examination
from .findings import Finding, folded, not_examined
from .parts import Parts, observe_parts

# The API server answers with an error for a pod on a node that has just died, and trying again does not help.
RETRY_SECONDS = 3


@dataclass(frozen=True)
class Diagnosis:
    examinations: Mapping[Ref, Examination]
    findings: Sequence[Finding]

    @property
    def parts(self) -> list[Parts]:
        return _parts_in(self.examinations)


def diagnose(refs: Sequence[Ref], live: Live, context: Context) -> Diagnosis:
    """Examines the resources, and those in which they live."""
    commands = Commands.of(context.params)
    with live.client.retrying_for(RETRY_SECONDS):
        examinations = {ref: examine(ref, live, context) for ref in refs}
        for home in [each.lives_in for each in examinations.values() if each.lives_in]:
            examinations[home] = examine(home, live, context)
        guards = {ref: _read_leases(ref, examination, live) for ref, examination in examinations.items()}
    findings = folded([*_causes(examinations, commands), *_stale_leases(guards, live.client.now(), commands)])
    runs = _other_runs(guards, live.client.now(), context)
    return Diagnosis(examinations, [leases.with_the_run_at_work(finding, runs) for finding in findings])


def examine(ref: Ref, live: Live, context: Context) -> Examination:
    """Asks the resource's kind, once for each look. If the kind fails, what all kinds share is still examined."""

    def ask_its_kind() -> Examination:
        kind = next(kind for kind in context.kinds if kind.name == ref.kind)
        try:
            examination: Examination = kind.examine(ref, live, context)
        except Unreachable:
            raise
        except DaytwoError as error:
            gap = not_examined(ref, str(ref), error)
            return Examination(parts=[observe_parts(ref, live)], findings=[gap], is_serving=False)
        return examination

    return live.once(("examination", ref), ask_its_kind)


def _causes(examinations: Mapping[Ref, Examination], commands: Commands) -> Iterator[Finding]:
    all_parts = _parts_in(examinations)
    yield from nodes.findings(all_parts, commands)
    yield from claims.findings(all_parts, commands)
    yield from pods.findings(all_parts, commands)
    for parts in all_parts:
        yield from parts.gaps
    # Among findings of one depth the earlier is the cause, so a resource comes before those that live in it.
    for ref in sorted(examinations, key=lambda ref: examinations[ref].lives_in is not None):
        yield from examinations[ref].findings
        if finding := resources.unready_resource(ref, examinations, commands):
            yield finding


def _parts_in(examinations: Mapping[Ref, Examination]) -> list[Parts]:
    return [parts for examination in examinations.values() for parts in examination.parts]


class _Leases(NamedTuple):
    bodies: Sequence[Json] = ()
    why_unread: object = None


def _read_leases(ref: Ref, examination: Examination, live: Live) -> _Leases:
    refs = examination.leases or leases.usual_leases(ref)
    try:
        bodies = [live.get_if_name_is_taken(LEASE, each.namespace, each.name) for each in refs]
    except ApiError as error:
        return _Leases(why_unread="this user may not read them" if error.status == 403 else error)
    return _Leases([body for body in bodies if body])


def _stale_leases(guards: Mapping[Ref, _Leases], now: float, commands: Commands) -> Iterator[Finding]:
    for ref, its_leases in guards.items():
        if its_leases.why_unread:
            yield not_examined(ref, "the Leases", its_leases.why_unread)
        for lease in its_leases.bodies:
            if finding := leases.stale_lease(lease, ref, now, commands):
                yield finding


def _other_runs(guards: Mapping[Ref, _Leases], now: float, context: Context) -> dict[Ref, str]:
    """The run that is working on each resource, unless it is this one."""
    holders = {
        ref: holder
        for ref, its_leases in guards.items()
        for lease in its_leases.bodies
        if (holder := leases.holder_of(lease, now))
    }
    return {ref: holder for ref, holder in holders.items() if holder != context.lease_holder}

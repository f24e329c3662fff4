"""Examining resources of any kind, for the playbook `doctor` and for a wait that has failed. It only reads."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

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
        of_leases = [each for ref in examinations for each in _stale_leases(ref, examinations[ref], live, commands)]
    return Diagnosis(examinations, folded([*_causes(examinations, commands), *of_leases]))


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


def _stale_leases(ref: Ref, examination: Examination, live: Live, commands: Commands) -> Iterator[Finding]:
    for lease_ref in examination.leases or leases.usual_leases(ref):
        try:
            lease = live.get_if_name_is_taken(LEASE, lease_ref.namespace, lease_ref.name)
        except ApiError as error:
            yield not_examined(ref, "the Leases", "this user may not read them" if error.status == 403 else error)
            return
        if finding := lease and leases.stale_lease(lease, ref, live.client.now(), commands):
            yield finding


def fit_to_show(findings: Iterable[Finding], context: Context, public_names: Iterable[str] = ()) -> list[Json]:
    """The findings as data. What quotes a server or a log has every known secret struck out, as any message has."""
    shown = [finding.as_json() for finding in findings]
    public = {*public_names, *(part for each in shown for handle in each["resources"] for part in handle.split("/"))}
    for each in shown:
        each["cause"] = context.secrets.strike(each["cause"], public)
        for key in ("evidence", "symptoms"):
            each[key] = [context.secrets.strike(text, public) for text in each[key]]
    return shown

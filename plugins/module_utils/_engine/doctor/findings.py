"""What the doctor finds, and how symptoms are folded into their causes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum, StrEnum
from typing import NamedTuple

from ..._core.objects import Json, Ref


class Severity(StrEnum):
    # Something is out of service.
    ERROR = "error"
    WARNING = "warning"
    # Somebody meant it to be so, for now.
    NOTE = "note"
    # The doctor could not look.
    UNKNOWN = "unknown"


class Depth(IntEnum):
    """A finding can be the cause only of those that come after it here."""

    INTENDED = 0
    NODE = 1
    IMAGE = 2
    # What only a kind knows, such as a failed disk.
    KIND = 3
    CLAIM = 4
    POD = 5
    DAEMON = 6
    SYMPTOM = 7
    # What follows from a resource being out of service, such as a claim that is not provisioned.
    AFTERMATH = 8


class Remedy(NamedTuple):
    # A sentence that ends in a colon if there is a command.
    advice: str
    command: str = ""


class Quotation(NamedTuple):
    """Evidence from a pod's log."""

    pod: Ref
    text: str


@dataclass(frozen=True, kw_only=True)
class Finding:
    code: str
    severity: Severity
    depth: Depth
    resources: Sequence[Ref]
    cause: str
    # What it rests on.
    evidence: Sequence[str] = ()
    from_a_log: Quotation | None = None
    remedies: Sequence[Remedy] = ()
    # The objects that it is about. If deeper findings account for them all, it is only their symptom.
    about: frozenset[Ref] = frozenset()
    # What else it accounts for, such as the workload of a pod, and that its resource is not ready.
    explains: frozenset[Ref] = frozenset()
    # How its cause lists it, once it is folded into one. Empty if it would add nothing.
    as_symptom: str = ""
    symptoms: Sequence[str] = ()

    @property
    def accounts_for(self) -> frozenset[Ref]:
        return self.about | self.explains

    def as_json(self) -> Json:
        return {
            "code": self.code,
            "severity": str(self.severity),
            "resources": [ref.handle for ref in self.resources],
            "cause": self.cause,
            "evidence": [*self.evidence, self.from_a_log.text] if self.from_a_log else list(self.evidence),
            "symptoms": list(self.symptoms),
            "remedies": [remedy._asdict() for remedy in self.remedies],
        }


def not_examined(resource: Ref, what: str, why: object, about: Iterable[Ref] = ()) -> Finding:
    text = f"{what} could not be examined: {why}"
    return Finding(
        code="not-examined",
        severity=Severity.UNKNOWN,
        depth=Depth.AFTERMATH,
        resources=[resource],
        cause=text,
        about=frozenset(about),
        as_symptom=text,
    )


def folded(findings: Iterable[Finding]) -> list[Finding]:
    """Returns the causes with their symptoms, the gravest first. A finding that nothing explains stays."""
    causes: list[Finding] = []
    accounted_for: set[Ref] = set()
    for finding in sorted(_each_once(findings), key=lambda finding: finding.depth):
        if finding.about and finding.about <= accounted_for:
            causes = [_with_symptom(each, finding) if each.accounts_for & finding.about else each for each in causes]
        else:
            causes.append(finding)
        accounted_for |= finding.accounts_for
    return sorted(causes, key=lambda finding: list(Severity).index(finding.severity))


def _each_once(findings: Iterable[Finding]) -> list[Finding]:
    """Joins what several resources have found alike, such as a Lease that they share."""
    by_words: dict[tuple[str, tuple[Remedy, ...], frozenset[Ref]], Finding] = {}
    for finding in findings:
        key = (finding.cause, tuple(finding.remedies), finding.about)
        by_words[key] = _joined(by_words[key], finding) if key in by_words else finding
    return list(by_words.values())


def _joined(first: Finding, second: Finding) -> Finding:
    resources = list(dict.fromkeys([*first.resources, *second.resources]))
    return replace(first, resources=resources, explains=first.explains | second.accounts_for)


def _with_symptom(cause: Finding, symptom: Finding) -> Finding:
    symptoms = [*cause.symptoms, symptom.as_symptom] if symptom.as_symptom else cause.symptoms
    return replace(_joined(cause, symptom), symptoms=symptoms)

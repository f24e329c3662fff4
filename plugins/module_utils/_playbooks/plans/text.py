"""A plan for people to read: the dangerous things first, like things together, and the totals at the end."""

from __future__ import annotations

import re
import textwrap
from collections import defaultdict
from typing import NamedTuple

from ..._core.errors import first_few
from ..._engine.review.effects import Effect
from ..._engine.review.entries import Entry
from ..._engine.review.resource_plan import ResourcePlan
from ..._kinds import KINDS
from .document import PlanDocument
from .field_lines import field_lines, one_line

# Each stands first on its line, where a merge request colours it.
_MARKS = {Effect.DESTROYED: "-", Effect.RESTARTED: "!", Effect.CHANGED: "~", Effect.CREATED: "+"}
_WIDTH = 116
_DETAIL = " " * 6
# Whatever is destroyed is named, however much it is.
_MOST_NAMES = 24
# GitHub takes 65,536 characters in a comment.
_LONGEST_MARKDOWN = 60_000


class _Section(NamedTuple):
    danger: int
    lines: list[str]


def as_text(plan: PlanDocument) -> str:
    return "\n".join([*_body(plan), totals(plan)])


def as_markdown(plan: PlanDocument) -> str:
    lines = [f"Cluster: {one_line(str(plan.cluster))}", "", *_body(plan)]
    lines += [f"# error: {line}" for error in plan.errors for line in error.splitlines()]
    lines += [f"# warning: {line}" for warning in plan.warnings for line in warning.splitlines()]
    return _markdown(totals(plan), lines)


def failure_as_markdown(error: str) -> str:
    return _markdown("No plan could be made.", [f"# error: {line}" for line in error.splitlines()])


def _markdown(heading: str, lines: list[str]) -> str:
    body = "\n".join(lines).strip()
    ending = ""
    if len(body) > _LONGEST_MARKDOWN:
        body = body[:_LONGEST_MARKDOWN].rpartition("\n")[0]
        ending = "\nThe plan is too long for a comment, and is cut off here. The output of the run has all of it.\n"
    # Longer than any run of backticks within, so that users' text cannot end the block.
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    return f"### {heading}\n\n{fence}diff\n{body}\n{fence}\n{ending}"


def totals(plan: PlanDocument) -> str:
    if plan.errors:
        return "The plan has errors, so it is incomplete and cannot be applied."
    if not plan.has_changes:
        return "Plan: nothing to change."
    counts = "{created} to create, {changed} to change, {restarted} to restart, {destroyed} to destroy"
    unverified = " Some of it is unverified." if any(each.unverified for each in plan.resources) else ""
    return f"Plan: {counts.format(**plan.totals)}.{unverified}"


def _body(plan: PlanDocument) -> list[str]:
    our_kinds = {kind.name for kind in KINDS}
    shown = [each for each in plan.resources if each.is_worth_showing]
    sections = [_of_a_resource(each) for each in shown if each.ref.kind in our_kinds]
    if objects := [each for each in shown if each.ref.kind not in our_kinds]:
        sections.append(_of_ordinary_objects(objects))
    lines = []
    for section in sorted(sections, key=lambda section: -section.danger):
        lines += [*section.lines, ""]
    return lines


def _of_a_resource(resource: ResourcePlan) -> _Section:
    heading = f"{resource.ref}, which has left the set" if resource.is_pruned else str(resource.ref)
    lines = [heading]
    for group in _groups(resource):
        lines += _lines_of_group(group, resource)
    lines += [f"?   unverified: {one_line(text)}" for text in resource.unverified]
    if resource.unverified:
        lines.append(f"{_DETAIL}Once that is known, the run may create or change more, but restart or destroy no more.")
    lines += _remarks(resource)
    return _Section(_danger(resource), lines)


def _of_ordinary_objects(objects: list[ResourcePlan]) -> _Section:
    lines = ["Ordinary objects"]
    for each in sorted(objects, key=lambda each: -_danger(each)):
        for entry in each.shown:
            has_left = ", which has left the set" if each.is_pruned else ""
            lines.append(f"{_MARKS[entry.effect]}   {one_line(str(entry))}{has_left}")
            lines += _details([entry], [entry.target])
        lines += _remarks(each, f"{each.ref}: ")
    return _Section(max(map(_danger, objects)), lines)


def _danger(resource: ResourcePlan) -> int:
    return max((entry.effect for entry in resource.shown), default=Effect.BOOKKEEPING)


def _remarks(resource: ResourcePlan, subject: str = "") -> list[str]:
    refusal = [f"refused: {line}" for line in resource.error.splitlines()[:1]]
    return [f"#   {subject}{one_line(text)}" for text in [*resource.notes, *refusal]]


def _groups(resource: ResourcePlan) -> list[list[Entry]]:
    """Gathers the entries that differ only in the name of their object."""
    groups = defaultdict(list)
    for entry in resource.shown:
        is_the_spec = entry.target == str(resource.ref)
        subject = _kind_of(entry) if entry.is_of_an_object else entry.target
        groups[entry.effect, not is_the_spec, entry.verb, subject, entry.reason].append(entry)
    in_order = sorted(groups, key=lambda key: (-key[0], key[1]))
    return [groups[key] for key in in_order]


def _lines_of_group(group: list[Entry], resource: ResourcePlan) -> list[str]:
    first = group[0]
    names = [_name_of(entry, resource.ref.namespace) for entry in group]
    if first.target == str(resource.ref):
        subject = "the resource" if first.effect is Effect.CREATED else "its spec"
    elif not first.is_of_an_object:
        subject = first.target
    elif len(group) == 1:
        subject = f"{_kind_of(first)} {names[0]}"
    else:
        subject = f"{len(group)} {_plural(_kind_of(first))}"
    reason = f" ({first.reason})" if first.reason else ""
    line = one_line(f"{first.verb} {subject}{reason}")
    if len(group) > 1 and first.is_of_an_object:
        line += f": {_listed(names, is_whole=first.effect is Effect.DESTROYED)}"
    mark = f"{_MARKS[first.effect]}   "
    wrapped = textwrap.wrap(line, _WIDTH, break_long_words=False, break_on_hyphens=False)
    return [mark + wrapped[0], *(f"{mark}    {rest}" for rest in wrapped[1:]), *_details(group, names)]


def _details(group: list[Entry], names: list[str]) -> list[str]:
    fields = {name: entry.fields or () for name, entry in zip(names, group, strict=True)}
    return [_DETAIL + line for line in field_lines(fields)]


def _kind_of(entry: Entry) -> str:
    return entry.target.partition(" ")[0]


def _name_of(entry: Entry, namespace: str) -> str:
    return one_line(entry.target.partition(" ")[2].removeprefix(f"{namespace}/"))


def _plural(kind: str) -> str:
    if kind.endswith("y"):
        return f"{kind[:-1]}ies"
    return f"{kind}es" if kind.endswith("s") else f"{kind}s"


def _listed(names: list[str], is_whole: bool) -> str:
    return ", ".join(names) if is_whole else first_few(names, _MOST_NAMES)

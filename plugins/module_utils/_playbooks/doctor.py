"""The playbook `doctor`: what is wrong, its cause, and the command that mends it."""

from __future__ import annotations

from collections.abc import Mapping

from .._core.objects import Json, Ref
from .._engine.context import Context, Operation
from .._engine.doctor.diagnosis import diagnose, examine
from .._engine.doctor.findings import Severity
from .._engine.doctor.hiding import Hider
from .._engine.doctor.words import as_text
from .._engine.options import MANIFEST_OPTIONS
from .._engine.record import Record
from .._kube.live import Live
from . import managed
from .bundle import archive, contents


class Doctor(Operation):
    options = {**MANIFEST_OPTIONS, "dest": {"type": "path"}}
    controller_only = True

    def needs_valid_specs(self, params: Json) -> bool:
        return False

    def run(self, context: Context) -> Json:
        dest = archive.checked_dest(context.params["dest"]) if context.params["dest"] else None
        refs = managed.given_or_managed(context)
        live = context.look(refs)
        records = managed.read_records(refs, live, context)
        if managed.has_no_manifests(context.params):
            refs = [ref for ref in refs if not _is_only_remains(ref, records, live, context)]

        diagnosis = diagnose(refs, live, context)
        hider = Hider.of(diagnosis, context, for_a_bundle=bool(dest))
        findings = context.without_hidden(hider.findings(diagnosis.findings))
        text = _report(findings, len(diagnosis.examinations), context.params)
        context.say(text)
        result = {
            "changed": False,
            "healthy": all(finding["severity"] == Severity.NOTE for finding in findings),
            "findings": findings,
            "report": text,
        }
        if not dest:
            return result
        if context.check_mode:
            context.say(f"would write {dest}")
        else:
            archive.write(dest, contents.files(diagnosis, findings, text, hider))
            context.say(f"write {dest}")
        return {**result, "changed": True, "files": [str(dest)]}


def _is_only_remains(ref: Ref, records: Mapping[Ref, Record], live: Live, context: Context) -> bool:
    """Whether a deletion has kept its record, and nothing of it runs. That is no fault."""
    record = records.get(ref)
    if not record or (record.is_accepted and not record.deleting):
        return False
    examination = examine(ref, live, context)
    return examination.status.get("phase") == "Absent" and not any(parts.pods for parts in examination.parts)


def _report(findings: list[Json], examined: int, params: Json) -> str:
    if not examined and managed.has_no_manifests(params):
        return managed.nothing_is_managed(params)
    if not examined:
        return "The manifests have no resource to examine."
    resources = "1 resource" if examined == 1 else f"{examined} resources"
    if not findings:
        return f"No finding in {resources}."
    count = "1 finding" if len(findings) == 1 else f"{len(findings)} findings"
    return f"{as_text(findings)}\n\n{count} in {resources}."

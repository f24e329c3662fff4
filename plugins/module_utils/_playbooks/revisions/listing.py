"""The playbook `history`: the specs that a resource has accepted, and how each differs from the one before."""

from __future__ import annotations

from ..._core.errors import InvalidInput, did_you_mean
from ..._core.objects import Json, Ref
from ..._core.secrets.redaction import masked_pair
from ..._engine.context import Context, Operation
from ..._engine.history import Revision, revisions_of
from ..._engine.record import Record, record_ref
from ..._engine.review.fields import Field, changed_fields
from ..._kinds import KINDS
from ..._kube import connection
from ..._kube.api_types import SECRET
from ..plans.field_lines import field_lines

RESOURCE_OPTIONS: Json = {**connection.OPTIONS, "resource": {"type": "str", "default": ""}}


class ShowHistory(Operation):
    options = RESOURCE_OPTIONS

    def run(self, context: Context) -> Json:
        ref = resource_named(context.params["resource"])
        revisions = read_history(ref, context)
        lines = [f"History of {ref}"]
        shown = []
        for earlier, revision in zip([None, *revisions], revisions, strict=False):
            fields = _differences(earlier, revision, context) if earlier else []
            lines += ["", _heading(revision, is_latest=revision is revisions[-1])]
            lines += [f"  {line}" for line in field_lines({"": fields})]
            changes = [each.as_json() for each in fields]
            shown.append({"revision": revision.number, "accepted_at": revision.accepted_at, "changes": changes})
        context.say("\n".join(lines))
        return {"changed": False, "revisions": shown, "published": {"daytwo_history": shown}}


def resource_named(handle: str) -> Ref:
    parts = handle.strip().split("/")
    if len(parts) != len(Ref._fields) or not all(parts):
        raise InvalidInput("resource: give it as Kind/namespace/name, as in -e resource=Jaeger/tracing/main")
    ref = Ref(*parts)
    kinds = [kind.name for kind in KINDS]
    if ref.kind not in kinds:
        hint = did_you_mean(ref.kind, kinds) or f"; only these have one: {', '.join(kinds)}"
        raise InvalidInput(f"resource: the kind {ref.kind} has no history{hint}")
    return ref


def read_history(ref: Ref, context: Context) -> list[Revision]:
    """Reads the revisions, and has the secrets in all of them hidden from now on."""
    where = record_ref(ref)
    secret = context.client.get(SECRET, where.namespace, where.name)
    is_readable = secret and Record.among({where: secret}, ref).exists
    revisions = revisions_of(secret, context.client) if secret and is_readable else []
    if not revisions:
        raise InvalidInput(f"resource: no spec of {ref} has been accepted here. The playbook status lists what has")
    context.look_for_secrets({"kind": ref.kind, "spec": revision.spec} for revision in revisions)
    for revision in revisions:
        context.redactor.hide(revision.hidden_values())
    return revisions


def _differences(earlier: Revision, later: Revision, context: Context) -> list[Field]:
    before, after = masked_pair({"spec": earlier.spec}, {"spec": later.spec}, False, context.password_spans)
    return changed_fields(before, after)


def _heading(revision: Revision, is_latest: bool) -> str:
    when = f"accepted {revision.accepted_at}" if revision.accepted_at else "accepted at an unknown time"
    return f"revision {revision.number}, {when}{' (the latest)' if is_latest else ''}"

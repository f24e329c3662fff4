"""Checking a new spec before it is stored, with the steps' own checks and guards."""

from __future__ import annotations

from ..._core.errors import InvalidInput, Refusal
from ..._core.objects import Json, Ref, annotation, labels_of, uid_of
from ..._engine.context import Context
from ..._engine.record import Record, record_ref
from ..._engine.safety.consent import CHANGE
from ..._jaeger import names as jaeger_names
from ..._jaeger.model.adoption import other_operator
from ..._kinds import KINDS
from ..._kube.api_types import SECRET
from ..._kube.live import Live
from ..._kube.ownership import UID_ANNOTATION
from ..reconcile.acceptance import has_spec_of
from ..reconcile.annotations import Requests
from ..reconcile.manifests import as_manifest, checked_manifests
from . import responses
from .triage import warnings_about_annotations


def answer(request: Json, context: Context) -> Json:
    body = request["object"]
    ref = Ref.of(body)
    if ref.kind == jaeger_names.KIND and other_operator(labels_of(body)):
        return responses.admitted(request["uid"])

    live = context.look([ref])
    record = _record_of(ref, request.get("oldObject"), live)
    context.look_for_secrets([as_manifest(body), as_manifest({**body, "spec": record.spec})])
    context.redactor.public_names.update(ref)

    def for_the_user(message: object) -> str:
        return Requests(body).reworded(context.safe_text(message))

    try:
        warnings = _check(body, record, live, context)
    except (InvalidInput, Refusal) as refusal:
        # The way back to the accepted spec is always open, even if a newer release of ours is stricter.
        if not has_spec_of(record, body):
            return responses.denied(request["uid"], for_the_user(refusal))
        warnings = [str(refusal)]
    return responses.admitted(request["uid"], map(for_the_user, [*warnings, *warnings_about_annotations(body)]))


def _record_of(ref: Ref, stored: Json | None, live: Live) -> Record:
    """Reads the record of the resource that is stored. It is empty unless it bears that resource's uid.

    A uid cannot be guessed, so that also shows that the caller may see the resource.
    """
    uid = uid_of(stored or {})
    secret_ref = record_ref(ref)
    secret = live.get(SECRET, secret_ref.namespace, secret_ref.name) if uid else None
    if not secret or annotation(secret, UID_ANNOTATION) != uid:
        return Record(ref)
    try:
        return Record.among({secret_ref: secret}, ref)
    except Refusal:  # a damaged record can be restored, and the status says so
        return Record(ref)


def _check(body: Json, record: Record, live: Live, context: Context) -> list[str]:
    """Raises for a spec that is invalid by itself, or that can never follow the accepted one. It returns warnings."""
    context.manifests = manifests = checked_manifests(body, context)
    kind = next(kind for kind in KINDS if kind.name == body["kind"])
    if not kind.admit:
        return manifests.warnings

    (resource,) = manifests.typed(kind.name, kind.declaration)
    if record.exists and Requests(body).confirms_change:
        context.params[CHANGE] = [resource.ref.handle]
    return [*manifests.warnings, *kind.admit(resource, record, live, context)]

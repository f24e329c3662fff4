"""The answer to an admission review. It only reads the cluster, and never waits.

Any pod can call the webhooks. So an answer quotes a record only to a caller who knows its resource's uid, and never
quotes another Secret.
"""

from __future__ import annotations

import contextlib

from ..._core.objects import Json
from ..._engine.context import Context
from ..._kinds import KINDS
from ..settings import VARIABLES
from . import injecting, triage, validating


def answer(path: str, admission_review: Json, settings: Json) -> Json:
    """Answers with the pod's own account. It raises if the cluster cannot be read."""
    context = Context(dict(settings.get(VARIABLES) or {}), KINDS)
    with contextlib.closing(context):
        return answer_in(context, path, admission_review["request"], settings)


def answer_in(context: Context, path: str, request: Json, settings: Json) -> Json:
    with context.client.retrying_for(triage.PATIENCE_SECONDS):
        if at_a_glance := triage.answer_without_work(path, request, settings, context.client):
            return at_a_glance
        if path == triage.INJECT:
            return injecting.answer(request, settings, context)
        return validating.answer(request, context)

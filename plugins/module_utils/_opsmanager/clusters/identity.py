"""Telling clusters apart by what they hold. Behind an access proxy, all have one address."""

from __future__ import annotations

from functools import partial

from .._core.errors import Refusal
from .._core.objects import Ref
from .._engine.context import Context
from .._kube.api_types import NAMESPACE, SERVICE_ACCOUNT
from .._kube.live import Live, unless_forbidden


def marks_of(name: str, namespace: str, live: Live, context: Context) -> set[str]:
    """Uids. Two users may see different ones, so any that two names have in common makes them one cluster."""
    if known := context.scratch.get(key := f"marks {namespace} {name}"):
        return set(known)
    own = unless_forbidden(lambda: live.get(NAMESPACE, "", namespace) or {})
    if own == {}:
        # This serves a plan. A real run makes the namespace first, and looks again.
        system = unless_forbidden(partial(live.get, NAMESPACE, "", "kube-system"))
        return {system["metadata"]["uid"]} if system else set()
    accounts = live.items(SERVICE_ACCOUNT, namespace, metadata_only=True)
    default = [each for each in accounts if Ref.of(each).name == "default"]
    if not (marks := {body["metadata"]["uid"] for body in (own, *default) if body}):
        raise Refusal(
            f"it cannot be told from other clusters: the Namespace {namespace} may not be read, "
            "and has no ServiceAccount default. Allow get on that Namespace"
        )
    if default:
        context.scratch[key] = marks
    return marks

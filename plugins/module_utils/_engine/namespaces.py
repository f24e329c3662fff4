"""A missing namespace is created."""

from __future__ import annotations

from .._core.errors import Refusal
from .._kube.api_types import NAMESPACE
from .._kube.live import Live, unless_forbidden
from .._kube.ownership import as_ordinary
from .._kube.workloads import is_terminating
from .actions import Create
from .context import Context


def creation_of(namespace: str, context: Context, live: Live) -> list[Create]:
    """Returns the action that creates a namespace, if it is missing.

    It does so once per run, so that check mode does not list it again in every step.
    """
    if not namespace or context.memory.get(f"namespace {namespace}"):
        return []
    # Empty if it is missing. None if it may not be read: rights that end at its border mean that it exists.
    existing = unless_forbidden(lambda: live.given(NAMESPACE, "", namespace) or {})
    if existing and is_terminating(existing):
        raise Refusal(f"the namespace {namespace} is being deleted")
    context.memory.put(f"namespace {namespace}", True)
    if existing == {}:
        return [Create.of(as_ordinary(NAMESPACE.build("", namespace)))]
    return []

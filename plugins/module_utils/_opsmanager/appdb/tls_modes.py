"""TLS is turned on and off one mode at a time: disabled, allowTLS, preferTLS, requireTLS."""

from __future__ import annotations

from ..._core.objects import annotation
from .. import names
from ..model.state import OpsManagerState
from ..record.replica_set import TLS_MODES


def final_mode(state: OpsManagerState) -> str:
    return "requireTLS" if state.appdb_spec.security.uses_tls else "disabled"


def mode_for_now(state: OpsManagerState) -> str:
    """Returns the mode to aim for now.

    Both kinds of connection stay open until the application and the backup daemons have changed over.
    """
    for pod in state.server_pods:
        connects_with_tls = bool(annotation(pod, names.USES_TLS_ANNOTATION))
        if connects_with_tls != state.appdb_spec.security.uses_tls:
            return "preferTLS"
    return final_mode(state)


def one_step_towards(goal: str, mode: str) -> str:
    position = TLS_MODES.index(mode)
    if TLS_MODES.index(goal) > position:
        return TLS_MODES[position + 1]
    if TLS_MODES.index(goal) < position:
        return TLS_MODES[position - 1]
    return mode

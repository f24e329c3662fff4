"""Keys are made once. One that is missing comes back from a copy, and is never made again while there is data."""

from __future__ import annotations

from ..._core.errors import Refusal
from ..._engine.actions import Create
from ..._engine.plan import Action
from ..._engine.safety import holds
from ..model.state import OpsManagerState
from ..model.stored_data import places_with_data
from . import key_copies, keys


def create_missing(state: OpsManagerState) -> list[Action]:
    """Returns the actions that give the central cluster the keys that it lacks."""
    generators = keys.generators(state)
    actions: list[Action] = []
    for name in (*generators, state.names.api_key, state.names.monitoring_key):
        if name in state.keys:
            continue
        if copy := key_copies.find_copy(state, name):
            restored = keys.key_secret(state, name, copy.secret)
            actions.append(Create.of(holds.held(restored), f"from {copy.place}"))
        elif name in generators:
            _refuse_new_key_for_old_data(state, name)
            actions.append(Create.of(holds.held(keys.key_secret(state, name)), secret_data=generators[name]))
    return actions


def _refuse_new_key_for_old_data(state: OpsManagerState, name: str) -> None:
    if name not in keys.irreplaceable(state):
        return
    if places := places_with_data(state):
        raise Refusal(
            f"the Secret {name} is missing, and a new one would not open the data in {', '.join(places)}. "
            "Restore the Secret, or delete those claims to start afresh"
        )

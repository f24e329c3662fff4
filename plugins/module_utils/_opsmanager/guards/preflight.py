"""Everything that is checked before a spec is accepted, in the order in which it is checked."""

from __future__ import annotations

from collections.abc import Mapping

from ..._core.objects import Json
from ..appdb import automation
from ..appdb.changes import final_replica_set
from ..application import files, first_user
from ..backup.stores import wanted_stores
from ..model.state import OpsManagerState
from ..security import key_creation, keys
from . import confirmations, refusals


def check(state: OpsManagerState, shown_stores: Mapping[str, Json] | None = None) -> list[str]:
    """Refuses a spec that a later step could not carry out, and returns the confirmed risks as warnings."""
    keys.refuse_malformed(state)
    key_creation.create_missing(state)  # refuses to make a key for data that exists
    confirmed = confirmations.protect_the_data(state, shown_stores)
    refusals.refuse_unsafe_changes(state)
    _refuse_missing_inputs(state)
    return confirmed


def _refuse_missing_inputs(state: OpsManagerState) -> None:
    """Builds what the later steps will build. That refuses if a Secret or a ConfigMap is missing or malformed."""
    replica_set = final_replica_set(state)
    automation.configuration(state, replica_set)
    files.shared_objects(state, replica_set, state.central)
    wanted_stores(state, replica_set)
    api_key = state.names.api_key
    if api_key not in state.keys and not state.find_secret(api_key):
        first_user.credentials(state)

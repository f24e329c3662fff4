"""One confirm_change covers every risk of a run, so the user is told all of them at once."""

from __future__ import annotations

from collections.abc import Mapping

from ..._core.objects import Json
from ..appdb.changes import final_replica_set
from ..backup import store_risks
from ..backup.stores import wanted_stores
from ..model.state import OpsManagerState
from ..security import finalizers
from . import key_changes, unknown_data


def protect_the_data(state: OpsManagerState, shown_stores: Mapping[str, Json] | None = None) -> list[str]:
    """Refuses whatever endangers the data and is not confirmed, and returns the confirmed risks as warnings.

    Every step asks this, since a record or a key can change between two steps.
    """
    finalizers.refuse_in_a_deleted_namespace(state)
    unknown_data.refuse(state)
    key_changes.refuse_for_running_members(state)
    risks = [*unknown_data.risks(state), *key_changes.risks(state), *key_changes.risks_to_copies(state)]
    if not risks:
        return []
    # The confirmation would cover the stores too, so their risks are told with the others.
    return state.require_consent([*risks, *risks_to_stores(state, shown_stores)])


def risks_to_stores(state: OpsManagerState, shown_stores: Mapping[str, Json] | None) -> list[str]:
    """Returns what the user must confirm about the stores. They are None where Ops Manager has not shown them."""
    if not state.record.stores:
        return []
    return store_risks.risks(state, wanted_stores(state, final_replica_set(state)), shown_stores)

"""What a deletion may take, and what keeps the keys and the record from any other."""

from plugins.module_utils._core.objects import merged
from plugins.module_utils._engine.safety.destruction import Destroy
from plugins.module_utils._kube.ownership import owned_by
from plugins.module_utils._opsmanager.steps import (
    teardown,
)
from tests.unit.opsmanager.world import KEYS, REF, claim, fresh, holding, layout, spec

SPREAD = spec(layout(a=2, b=1))
DELETED = {"metadata": {"deletionTimestamp": "2026-01-02T00:00:00Z", "finalizers": ["daytwo.io/disaster-protection"]}}


def kept(**changes):
    """As an unconfirmed deletion leaves it."""
    state = fresh(SPREAD)
    keys = [merged(owned_by(body, REF, "keys"), changes) for body in KEYS[:2]]
    for name, claims in {"": [], "a": ["data-om-db-0-0"], "b": ["data-om-db-1-0"]}.items():
        ours = [owned_by(claim(each), REF, "appdb-0") for each in claims]
        state = holding(state, name, objects=keys, claims=ours, kept_in=["a", "b"])
    return state


def deletion(state, confirmed):
    plan = teardown.Teardown().decide(
        None, teardown.TeardownState(ref=REF, clusters=state.clusters, confirmed=confirmed)
    )
    return [*plan.actions, *plan.later]


def test_claims_keys_and_records_are_destroyed_by_name_with_consent_in_every_cluster():
    actions = deletion(kept(), confirmed=True)
    deeds = [getattr(action, "action", action) for action in actions]
    assert all(isinstance(deed, Destroy) and deed.consent.name == REF.handle for deed in deeds)
    assert [action.target.partition("ns/")[2] for action in actions] == [
        *("data-om-db-0-0 in a", "data-om-db-1-0 in b"),
        *(key + where for where in ("", " in a", " in b") for key in ("om-gen-key", "om-db-keyfile")),
        *(f"daytwo-mongodbopsmanager-om{where}" for where in (" in b", " in a", "")),
    ]


def test_a_confirmed_deletion_lets_go_of_keys_that_somebody_has_deleted():
    assert "delete Secret ns/om-gen-key in b" in map(str, deletion(kept(**DELETED), confirmed=True))


def test_nothing_is_destroyed_without_consent():
    assert {action.verb for action in deletion(kept(), confirmed=False)} == {"store", "protect"}

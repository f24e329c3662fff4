"""Every member cluster has a copy of each key. A key of the user's own also has a spare on the central cluster."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from ..._core.errors import Refusal
from ..._core.objects import Json, Ref
from ..._engine.actions import Apply, Create
from ..._engine.context import Context
from ..._engine.plan import Action
from ..._engine.safety import holds
from ..._engine.safety.destruction import Destroy, Target
from ..._kube.api_types import SECRET
from ..._kube.live import Live
from ..._kube.ownership import KEYS, part_of
from ..._kube.secret_makers import is_stand_in
from ..clusters.cluster import KubernetesCluster
from ..model.state import OpsManagerState
from ..model.stored_data import data_to_open
from . import finalizers, keys


class Copy(NamedTuple):
    """A copy that exists."""

    key_name: str
    # The name of its member cluster, or of the spare Secret on the central one.
    place: str
    secret: Json


class _WantedCopy(NamedTuple):
    key_name: str
    cluster: KubernetesCluster
    secret_name: str

    @property
    def live(self) -> Json | None:
        return self.cluster.live("Secret", self.secret_name)


class _CreateCopy(Apply):
    """Makes a copy. A user's own Secret may be there already, and must then be equal."""

    def vet(self, context: Context, live: Live) -> None:
        ref = Ref.of(self.wanted)
        existing = live.get_if_name_is_taken(SECRET, ref.namespace, ref.name)
        if existing and existing.get("data") != self.wanted.get("data"):
            raise Refusal(f"{ref} already exists, and differs from the one on the central cluster")

    def perform(self, context: Context) -> None:
        super().perform(context)
        finalizers.add_now(self.wanted, context)


def _spare_name(name: str) -> str:
    return f"{name}-copy"


def find_copy(state: OpsManagerState, name: str) -> Copy | None:
    for cluster in state.reachable_member_clusters:
        if secret := cluster.live("Secret", name):
            return Copy(name, cluster.name, secret)
    if secret := state.central.live("Secret", _spare_name(name)):
        return Copy(name, _spare_name(name), secret)
    return None


def _wanted_copies(state: OpsManagerState, expected: Iterable[str] = ()) -> Iterator[_WantedCopy]:
    for name in keys.irreplaceable(state):
        # A Secret of the user's own is not ours to put a finalizer on.
        is_the_users = name in state.keys and part_of(state.keys[name]) != KEYS
        if is_the_users or state.central.live("Secret", _spare_name(name)):
            yield _WantedCopy(name, state.central, _spare_name(name))
    all_names = dict.fromkeys((*keys.generators(state), *state.keys, *expected))
    for cluster in state.reachable_member_clusters:
        for name in all_names:
            yield _WantedCopy(name, cluster, name)


def _differs(copy: Json, original: Json | None) -> bool:
    if not original or is_stand_in(original):
        return False
    return copy.get("data") != original.get("data")


def differing_copies(state: OpsManagerState) -> Iterator[Copy]:
    """Yields the copies that differ from the central key, among the keys that the data depends on."""
    for wanted in _wanted_copies(state):
        copy = wanted.live
        if wanted.key_name in keys.irreplaceable(state) and copy and _differs(copy, state.keys.get(wanted.key_name)):
            yield Copy(wanted.key_name, wanted.cluster.name or wanted.secret_name, copy)


def update_copies(state: OpsManagerState, expected: Iterable[str] = ()) -> list[Action]:
    """Returns the writes that bring every copy up to date. The `expected` keys are about to be made."""
    actions = []
    for wanted in _wanted_copies(state, expected):
        actions += wanted.cluster.route(_update_copy(state, wanted))
    return actions


def _update_copy(state: OpsManagerState, wanted: _WantedCopy) -> list[Action]:
    original = state.keys.get(wanted.key_name)
    body = keys.key_secret(state, wanted.secret_name, original)
    copy = wanted.live
    if not copy:
        return [_CreateCopy("create", str(Ref.of(body)), "", body)]
    if not _differs(copy, original):
        return []
    update = Apply("update", str(Ref.of(body)), "", body, copy)
    if wanted.key_name not in keys.irreplaceable(state):
        return [update]
    if not data_to_open(state) and not state.unreachable_names:
        return [Destroy.of(update, [Target.empty(update.target, state.read_at)])]
    return _keep_and_overwrite(state, wanted, update, copy)


def _keep_and_overwrite(state: OpsManagerState, wanted: _WantedCopy, update: Apply, copy: Json) -> list[Action]:
    """Keeps the copy's value under another name before it is overwritten. It may be the last that opens the data."""
    suffix = keys.fingerprint(state, copy.get("data"))[:8]
    kept_as = f"{wanted.key_name}-replaced-{suffix}"
    actions: list[Action] = []
    if not wanted.cluster.live("Secret", kept_as):
        actions.append(Create.of(holds.held(keys.key_secret(state, kept_as, copy))))
    reason = f"it differs from the central {wanted.key_name}; its old value stays in the Secret {kept_as}"
    actions.append(Destroy.of(replace(update, reason=reason), [Target(update.target)], state.consent))
    return actions

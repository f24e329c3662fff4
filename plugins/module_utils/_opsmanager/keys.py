"""Key material: made once, copied to every cluster, and never made again while there is data."""

from __future__ import annotations

import base64
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace

from .._core.errors import Refusal
from .._core.objects import Json, Ref, decoded, digest
from .._engine import holds
from .._engine.actions import Apply, Create
from .._engine.context import Context
from .._engine.destruction import Destroy, Target
from .._engine.plan import Action
from .._kube.api_types import SECRET
from .._kube.live import Live
from .._kube.ownership import KEYS, part_of
from .._kube.secret_makers import is_stand_in
from .clusters import Cluster
from .state import Holdings, State

_ENCRYPTION_KEY_BYTES = 24
# Only a plan ever holds it: every step waits until the keys exist.
_NOT_MADE_YET = "not-made-yet"


def _password() -> Mapping[str, str]:
    return {"password": secrets.token_hex(20)}


def _makers(state: State) -> dict[str, Callable[[], Mapping[str, str | bytes]]]:
    names, has_own_password = state.names, state.spec.application_database.password_secret_key_ref.name
    return {
        names.encryption_key: lambda: {"gen.key": secrets.token_bytes(_ENCRYPTION_KEY_BYTES)},
        names.keyfile: lambda: {"keyfile": base64.b64encode(secrets.token_bytes(375))},
        names.agent_password: _password,
        **({} if has_own_password else {names.password: _password}),
    }


def value(state: State, secret: str, key: str) -> str:
    if not (body := state.keys.get(secret)) or is_stand_in(body):
        return _NOT_MADE_YET
    values = decoded(body)
    if not (text := values.get(key, "").strip()):
        has = ", ".join(sorted(values)) or "nothing"
        raise Refusal(f"{Ref('Secret', state.ref.namespace, secret)} has no {key}; it has {has}")
    return text


def application_password(state: State) -> str:
    given = state.spec.application_database.password_secret_key_ref
    if given.name:
        return state.inputs.text("Secret", given.name, given.key, "spec.applicationDatabase.passwordSecretKeyRef")
    return value(state, state.names.password, "password")


def api_key(state: State) -> tuple[str, str]:
    return value(state, state.names.api_key, "publicKey"), value(state, state.names.api_key, "privateKey")


def fingerprint(state: State, content: object) -> str:
    """Salted, because it shows in pods, and a password that a user chose could be guessed from it."""
    return digest([value(state, state.names.keyfile, "keyfile"), content])


def exist(state: State) -> bool:
    return _makers(state).keys() <= state.keys.keys()


def appdb_claims(holdings: Holdings) -> list[str]:
    found = [(cluster, claim) for cluster in holdings.reachable for claim in cluster.data_claims]
    return [claim["metadata"]["name"] + (f" in {cluster.name}" if cluster.name else "") for cluster, claim in found]


def places_with_data(state: State) -> list[str]:
    """A cluster that does not answer may have claims."""
    return appdb_claims(state) + (state.away if state.shape else [])


def has_run(state: State) -> bool:
    """The application starts only on a database that runs."""
    return bool(state.shape and (state.shape.reached or state.record.get("version")))


def lacks_its_claims(state: State) -> bool:
    """As when the Secrets are restored before the volumes."""
    has_pods = any(cluster.database_pods for cluster in state.reachable)
    return has_run(state) and not has_pods and not places_with_data(state)


def data_to_open(state: State) -> str:
    """Where the data is that the keys must open. Empty if there is none."""
    return "the missing claims" if lacks_its_claims(state) else ", ".join(places_with_data(state))


def irreplaceable(state: State) -> tuple[str, ...]:
    """The others can change: the agent sets the password, and Ops Manager makes new API keys."""
    return state.names.encryption_key, state.names.keyfile, state.names.agent_password


def _spare(name: str) -> str:
    return f"{name}-copy"


def refuse_malformed(state: State) -> None:
    api_key(state)
    given = state.keys.get(state.names.encryption_key)
    if is_stand_in(given):
        return
    if given and len(base64.b64decode(given.get("data", {}).get("gen.key", ""))) != _ENCRYPTION_KEY_BYTES:
        raise Refusal(f"{Ref.of(given)} must hold {_ENCRYPTION_KEY_BYTES} bytes under the key gen.key")


def _body(state: State, name: str, source: Json | None = None) -> Json:
    return state.build(SECRET, name, KEYS, **({"data": source.get("data", {})} if source else {}))


def copy_of(state: State, name: str) -> tuple[str, Json] | None:
    """Where there is one, and the copy."""
    sources = {cluster.name: cluster.live("Secret", name) for cluster in state.reachable[1:]}
    sources[_spare(name)] = state.central.live("Secret", _spare(name))
    return next(((source, body) for source, body in sources.items() if body), None)


def creations(state: State) -> list[Action]:
    """On the central cluster, from a copy where there is one."""
    actions: list[Action] = []
    makers = _makers(state)
    for name in (*makers, state.names.api_key, state.names.monitoring_key):
        if name in state.keys:
            continue
        if found := copy_of(state, name):
            source, copy = found
            actions.append(Create.of(holds.held(_body(state, name, copy)), f"from {source}"))
        elif name in makers:
            if name in irreplaceable(state) and (places := places_with_data(state)):
                raise Refusal(
                    f"the Secret {name} is missing, and a new one would not open the data in {', '.join(places)}. "
                    "Restore the Secret, or delete those claims to start afresh"
                )
            actions.append(Create.of(holds.held(_body(state, name)), secret_data=makers[name]))
    return actions


def _places_of_copies(state: State, expected: Iterable[str] = ()) -> Iterator[tuple[str, Cluster, str]]:
    """Each key, with a cluster and the name of its copy there."""
    for name in irreplaceable(state):
        # A Secret of the user's own is not ours to hold.
        is_theirs = name in state.keys and part_of(state.keys[name]) != KEYS
        if is_theirs or state.central.live("Secret", _spare(name)):
            yield name, state.central, _spare(name)
    for cluster in state.reachable[1:]:
        for name in dict.fromkeys((*_makers(state), *state.keys, *expected)):
            yield name, cluster, name


def _differs(copy: Json, original: Json | None) -> bool:
    return bool(original and not is_stand_in(original) and copy.get("data") != original.get("data"))


def differing_copies(state: State) -> Iterator[tuple[str, str, Json]]:
    """Of the keys that data depends on: the key, where its copy is, and the copy."""
    for name, cluster, copy_name in _places_of_copies(state):
        copy = cluster.live("Secret", copy_name)
        if name in irreplaceable(state) and copy and _differs(copy, state.keys.get(name)):
            yield name, cluster.name or copy_name, copy


def copies(state: State, expected: Iterable[str] = ()) -> list[Action]:
    """To the member clusters. The `expected` keys are about to be made."""
    return [action for place in _places_of_copies(state, expected) for action in _copying(state, *place)]


def _copying(state: State, name: str, cluster: Cluster, copy_name: str) -> list[Action]:
    original, copy = state.keys.get(name), cluster.live("Secret", copy_name)
    wanted = _body(state, copy_name, original)
    if not copy:
        return cluster.there([_Copy("create", str(Ref.of(wanted)), "", wanted)])
    if not _differs(copy, original):
        return []
    update = Apply("update", str(Ref.of(wanted)), "", wanted, copy)
    if name not in irreplaceable(state):
        return cluster.there([update])
    if not (data_to_open(state) or state.away):
        return cluster.there([Destroy.of(update, [Target.empty(update.target, state.read_at)])])
    return cluster.there(_overwriting(state, name, cluster, update, copy))


def _overwriting(state: State, name: str, cluster: Cluster, update: Apply, copy: Json) -> list[Action]:
    """The copy may be the last that opens the data, so its value is kept first."""
    kept = f"{name}-replaced-{fingerprint(state, copy.get('data'))[:8]}"
    keeping = [] if cluster.live("Secret", kept) else [Create.of(holds.held(_body(state, kept, copy)))]
    reason = f"it differs from the central {name}; its old value stays in the Secret {kept}"
    return [*keeping, Destroy.of(replace(update, reason=reason), [Target(update.target)], state.consent)]


def hold_now(secret: Json, context: Context) -> None:
    """For one that is applied: the finalizer must not be among the applied fields."""
    for action in holds.hold([secret]):
        action.perform(context)


class _Copy(Apply):
    """A user's own Secret may be there already."""

    def vet(self, context: Context, live: Live) -> None:
        ref = Ref.of(self.wanted)
        existing = live.anyones(SECRET, ref.namespace, ref.name)
        if existing and existing.get("data") != self.wanted.get("data"):
            raise Refusal(f"{ref} already exists, and differs from the one on the central cluster")

    def perform(self, context: Context) -> None:
        super().perform(context)
        hold_now(self.wanted, context)

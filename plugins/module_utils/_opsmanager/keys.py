"""Key material: made once, copied to every cluster, and never made again while there is data."""

from __future__ import annotations

import base64
import re
import secrets
from collections.abc import Callable, Iterable, Mapping

from .._core.errors import Refusal
from .._core.objects import Json, Ref, decoded, digest
from .._engine.actions import Apply, Create
from .._engine.context import Context
from .._engine.plan import Action
from .._kube.api_types import SECRET
from .._kube.live import Live
from .._kube.ownership import KEYS
from .._kube.secret_makers import is_stand_in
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
    pattern = rf"data-{re.escape(holdings.names.appdb)}(-\d+){{1,2}}"
    found = [(cluster, claim) for cluster in holdings.reachable for claim in cluster.claims_matching(pattern)]
    return [claim["metadata"]["name"] + (f" in {cluster.name}" if cluster.name else "") for cluster, claim in found]


def refuse_malformed(state: State) -> None:
    api_key(state)
    given = state.keys.get(state.names.encryption_key)
    if is_stand_in(given):
        return
    if given and len(base64.b64decode(given.get("data", {}).get("gen.key", ""))) != _ENCRYPTION_KEY_BYTES:
        raise Refusal(f"{Ref.of(given)} must hold {_ENCRYPTION_KEY_BYTES} bytes under the key gen.key")


def _body(state: State, name: str, source: Json | None = None) -> Json:
    return state.build(SECRET, name, KEYS, **({"data": source.get("data", {})} if source else {}))


def creations(state: State) -> list[Action]:
    """On the central cluster, from a member's copy where there is one."""
    actions: list[Action] = []
    makers = _makers(state)
    for name in (*makers, state.names.api_key, state.names.monitoring_key):
        if name in state.keys:
            continue
        holder = next((cluster for cluster in state.reachable if cluster.live("Secret", name)), None)
        if holder:
            actions.append(Create.of(_body(state, name, holder.live("Secret", name)), f"from {holder.name}"))
        elif name in makers:
            # The password alone can change: the agent sets it.
            if name != state.names.password and (claims := appdb_claims(state)):
                raise Refusal(
                    f"the Secret {name} is missing, and a new one would not open the data in {', '.join(claims)}. "
                    "Restore the Secret, or delete those claims to start afresh"
                )
            actions.append(Create.of(_body(state, name), secret_data=makers[name]))
    return actions


def copies(state: State, expected: Iterable[str] = ()) -> list[Action]:
    """To the member clusters. The `expected` keys are about to be made."""
    actions = []
    for cluster in state.reachable[1:]:
        for name in dict.fromkeys((*_makers(state), *state.keys, *expected)):
            original, copy = state.keys.get(name), cluster.live("Secret", name)
            wanted = _body(state, name, original)
            if not copy:
                actions += cluster.there([_Copy("create", str(Ref.of(wanted)), "", wanted)])
            elif original and copy.get("data") != original.get("data"):
                if name in (state.names.encryption_key, state.names.keyfile):
                    raise Refusal(
                        f"the Secret {name} differs between {cluster.name} and the central cluster. "
                        "Only one of them opens the data: delete the other"
                    )
                actions += cluster.there([Apply("update", str(Ref.of(wanted)), "", wanted, copy)])
    return actions


class _Copy(Apply):
    """A user's own Secret may be there already, when the member is the central cluster by another address."""

    def vet(self, context: Context, live: Live) -> None:
        ref = Ref.of(self.wanted)
        existing = live.anyones(SECRET, ref.namespace, ref.name)
        if existing and existing.get("data") != self.wanted.get("data"):
            raise Refusal(f"{ref} already exists, and differs from the one on the central cluster")

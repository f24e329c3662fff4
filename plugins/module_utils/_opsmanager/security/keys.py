"""Reading the keys and passwords of a deployment."""

from __future__ import annotations

import base64
import secrets
from collections.abc import Callable, Mapping
from typing import NamedTuple

from ..._core.errors import Refusal
from ..._core.objects import Json, Ref, decoded, digest
from ..._kube.api_types import SECRET
from ..._kube.ownership import KEYS
from ..._kube.secret_makers import is_stand_in
from ..model.state import OpsManagerState

_ENCRYPTION_KEY_BYTES = 24
# Only a plan ever holds it: every step waits until the keys exist.
_NOT_MADE_YET = "not-made-yet"

Generator = Callable[[], Mapping[str, str | bytes]]  # pylint: disable=unsupported-binary-operation


class ApiKey(NamedTuple):
    public: str
    private: str


def _new_encryption_key() -> Mapping[str, bytes]:
    return {"gen.key": secrets.token_bytes(_ENCRYPTION_KEY_BYTES)}


def _new_keyfile() -> Mapping[str, bytes]:
    return {"keyfile": base64.b64encode(secrets.token_bytes(375))}


def _new_password() -> Mapping[str, str]:
    return {"password": secrets.token_hex(20)}


def generators(state: OpsManagerState) -> dict[str, Generator]:
    """Returns the keys that we make ourselves, by their Secrets' names, each with the function that makes it."""
    names = state.names
    by_name: dict[str, Generator] = {
        names.encryption_key: _new_encryption_key,
        names.keyfile: _new_keyfile,
        names.agent_password: _new_password,
    }
    if not state.appdb_spec.password_secret_key_ref.name:
        by_name[names.password] = _new_password
    return by_name


def all_exist(state: OpsManagerState) -> bool:
    """Whether the central cluster has every key that we make ourselves."""
    return all(name in state.keys for name in generators(state))


def irreplaceable(state: OpsManagerState) -> tuple[str, ...]:
    """Returns the keys that the data depends on.

    The others can change: the agent sets the password, and Ops Manager makes new API keys.
    """
    return state.names.encryption_key, state.names.keyfile, state.names.agent_password


def value(state: OpsManagerState, secret: str, key: str) -> str:
    """Returns one value of a key's Secret, or a placeholder if that Secret is still to be made."""
    body = state.keys.get(secret)
    if not body or is_stand_in(body):
        return _NOT_MADE_YET
    values = decoded(body)
    text = values.get(key, "").strip()
    if not text:
        has = ", ".join(sorted(values)) or "nothing"
        raise Refusal(f"{state.secret_ref(secret)} has no {key}; it has {has}")
    return text


def keyfile(state: OpsManagerState) -> str:
    return value(state, state.names.keyfile, "keyfile")


def agent_password(state: OpsManagerState) -> str:
    return value(state, state.names.agent_password, "password")


def application_password(state: OpsManagerState) -> str:
    given = state.appdb_spec.password_secret_key_ref
    if given.name:
        return state.inputs.text("Secret", given.name, given.key, "spec.applicationDatabase.passwordSecretKeyRef")
    return value(state, state.names.password, "password")


def api_key(state: OpsManagerState) -> ApiKey:
    return ApiKey(value(state, state.names.api_key, "publicKey"), value(state, state.names.api_key, "privateKey"))


def fingerprint(state: OpsManagerState, content: object) -> str:
    """Returns a digest that is salted with the keyfile.

    It shows in pods, and without the salt a password that a user chose could be guessed from it.
    """
    return digest([keyfile(state), content])


def refuse_malformed(state: OpsManagerState) -> None:
    api_key(state)  # refuses one that lacks a part
    secret = state.keys.get(state.names.encryption_key)
    if not secret or is_stand_in(secret):
        return
    encryption_key = base64.b64decode(secret.get("data", {}).get("gen.key", ""))
    if len(encryption_key) != _ENCRYPTION_KEY_BYTES:
        raise Refusal(f"{Ref.of(secret)} must hold {_ENCRYPTION_KEY_BYTES} bytes under the key gen.key")


def key_secret(state: OpsManagerState, name: str, source: Json | None = None) -> Json:
    """Builds the Secret of a key, with the data of the `source` if there is one."""
    if source:
        return state.build(SECRET, name, KEYS, data=source.get("data", {}))
    return state.build(SECRET, name, KEYS)

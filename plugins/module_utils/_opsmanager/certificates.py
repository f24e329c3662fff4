"""Users' certificates, merged into the one file that mongod and Ops Manager read."""

from __future__ import annotations

import re
from collections.abc import Mapping

from .._core.errors import Refusal
from .._core.objects import Json, decoded, digest
from .inputs import certificate_secret, values_of
from .state import State

_BLOCK = re.compile(r"-----BEGIN ([A-Z ]+)-----.*?-----END \1-----", re.DOTALL)


class Pem(str):
    """Named by its content, so that a new one can stand beside the one in use."""

    @property
    def file(self) -> str:
        return f"{digest(self)}.pem" if self else ""

    @property
    def blocks(self) -> list[str]:
        return [f"{block[0]}\n" for block in _BLOCK.finditer(self)]


def _normalised(state: State, text: str, source: str, *needed: str) -> Pem:
    blocks = list(_BLOCK.finditer(text.replace("\r\n", "\n")))
    for kind in () if state.inputs.is_offline else needed:
        if not any(block[1].endswith(kind) for block in blocks):
            raise Refusal(f"{source} holds no {kind.lower()} in PEM format")
    return Pem("".join(f"{block[0]}\n" for block in blocks) or text)


def certificate(state: State, of_appdb: bool) -> Pem:
    """With its key. Empty without TLS."""
    if not (name := certificate_secret(state.names, state.spec, of_appdb)):
        return Pem()
    field = "spec.applicationDatabase.security" if of_appdb else "spec.security"
    secret = state.inputs.get("Secret", name)
    keys = ("server.pem",) if secret and "server.pem" in values_of(secret) else ("tls.crt", "tls.key")
    text = "\n".join(state.inputs.text("Secret", name, key, field) for key in keys)
    needed = () if state.inputs.is_unknown("Secret", name) else ("CERTIFICATE", "PRIVATE KEY")
    return _normalised(state, text, f"{field}: the Secret {name}", *needed)


def authority(state: State, of_appdb: bool) -> Pem:
    security = state.spec.application_database.security if of_appdb else state.spec.security
    if not (security.uses_tls and security.tls.ca):
        return Pem()
    field, key = ("applicationDatabase.security", "ca-pem") if of_appdb else ("security", "mms-ca.crt")
    text = state.inputs.text("ConfigMap", security.tls.ca, key, f"spec.{field}.tls.ca")
    return _normalised(state, text, f"spec.{field}.tls.ca: the ConfigMap {security.tls.ca}", "CERTIFICATE")


def beside_the_old(wanted: list[Pem], live: Json | None, in_use: set[str] | None) -> Mapping[str, str]:
    """A new file pushes out those that nothing uses. `in_use` is None in a rollout, when any may be."""
    files, old = {pem.file: str(pem) for pem in wanted if pem}, decoded(live)
    if in_use is not None and not files.keys() <= old.keys():
        old = {name: text for name, text in old.items() if name in in_use}
    return old | files

"""Users' certificates and certificate authorities, each as the one file that mongod and Ops Manager read."""

from __future__ import annotations

import re
from collections.abc import Mapping

from ..._core.errors import Refusal
from ..._core.objects import Json, decoded, digest
from ..model.inputs import appdb_certificate_secret, application_certificate_secret, values_of
from ..model.state import OpsManagerState
from ..spec.appdb import AppDbSecurity
from ..spec.ops_manager import Security

_BLOCK = re.compile(r"-----BEGIN (?P<label>[A-Z ]+)-----.*?-----END (?P=label)-----", re.DOTALL)
APPDB_FIELD = "spec.applicationDatabase.security"
_APPLICATION_FIELD = "spec.security"


class Pem(str):
    """The text of a file in PEM format. It is empty where there is no such file, as without TLS."""

    @property
    def file(self) -> str:
        """Its name, which follows from its content, so that a new file can stand beside the one in use."""
        return f"{digest(self)}.pem" if self else ""

    @property
    def blocks(self) -> list[str]:
        return [f"{block[0]}\n" for block in _BLOCK.finditer(self)]

    def includes(self, other: Pem) -> bool:
        return set(other.blocks) <= set(self.blocks)


def appdb_certificate(state: OpsManagerState) -> Pem:
    return _certificate_with_key(state, appdb_certificate_secret(state.names, state.spec), APPDB_FIELD)


def application_certificate(state: OpsManagerState) -> Pem:
    return _certificate_with_key(state, application_certificate_secret(state.names, state.spec), _APPLICATION_FIELD)


def appdb_authority(state: OpsManagerState) -> Pem:
    return _authority(state, state.appdb_spec.security, "ca-pem", APPDB_FIELD)


def application_authority(state: OpsManagerState) -> Pem:
    return _authority(state, state.spec.security, "mms-ca.crt", _APPLICATION_FIELD)


def _certificate_with_key(state: OpsManagerState, name: str, field: str) -> Pem:
    if not name:
        return Pem()
    secret = state.inputs.get("Secret", name)
    is_one_file = secret and "server.pem" in values_of(secret)
    keys = ["server.pem"] if is_one_file else ["tls.crt", "tls.key"]
    text = "\n".join(state.inputs.text("Secret", name, key, field) for key in keys)
    needed = [] if state.inputs.is_unknown("Secret", name) else ["CERTIFICATE", "PRIVATE KEY"]
    return _normalised(state, text, f"{field}: the Secret {name}", *needed)


def _authority(state: OpsManagerState, security: AppDbSecurity | Security, key: str, field: str) -> Pem:
    config_map = security.tls.ca
    if not security.uses_tls or not config_map:
        return Pem()
    text = state.inputs.text("ConfigMap", config_map, key, f"{field}.tls.ca")
    return _normalised(state, text, f"{field}.tls.ca: the ConfigMap {config_map}", "CERTIFICATE")


def _normalised(state: OpsManagerState, text: str, source: str, *needed: str) -> Pem:
    """Returns the PEM blocks of a text and nothing else, or refuses if a `needed` kind of block is missing."""
    blocks = list(_BLOCK.finditer(text.replace("\r\n", "\n")))
    for kind in needed:
        has_it = any(block["label"].endswith(kind) for block in blocks)
        if not has_it and not state.inputs.is_offline:
            raise Refusal(f"{source} holds no {kind.lower()} in PEM format")
    return Pem("".join(f"{block[0]}\n" for block in blocks) or text)


def beside_the_old(wanted: list[Pem], live: Json | None, in_use: set[str] | None) -> Mapping[str, str]:
    """Returns the files for a Secret: the wanted ones, and those that it has.

    A new file pushes out the old ones that nothing uses. `in_use` is None during a rollout, when any may be in use.
    """
    files = {pem.file: str(pem) for pem in wanted if pem}
    old_files = decoded(live)
    has_new_file = any(name not in old_files for name in files)
    if has_new_file and in_use is not None:
        old_files = {name: text for name, text in old_files.items() if name in in_use}
    return old_files | files

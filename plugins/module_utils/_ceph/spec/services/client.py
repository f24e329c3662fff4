"""The CephClient spec."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from ...._core.spec import Finding, Section, option
from .pools import NAME


class ClientKey(Section):
    key_type: Literal["", "aes", "aes256k"] = option("For a new key, where Ceph has both types.", default="")
    key_rotation_policy: Literal["", "Disabled", "KeyGeneration"] = ""
    key_generation: int = option("A client's key stays at generation 1.", default=0, ge=0)

    def findings(self) -> Iterator[Finding]:
        if self.key_generation > 1 and self.key_rotation_policy == "KeyGeneration":
            text = "is not supported: a client's key is not rotated; for a new key, delete the client and apply it"
            yield Finding(("keyGeneration",), text)
        elif self.key_generation > 1:
            yield Finding(("keyGeneration",), "has no effect without keyRotationPolicy: KeyGeneration", fatal=False)


class ClientSecurity(Section):
    cephx: ClientKey = option(default=ClientKey)


class ClientSpec(Section):
    caps: dict[Literal["mon", "mgr", "osd", "mds"], str] = option(min_length=1)
    name: str | None = option("After `client.`; default: the resource's name.", default=None, pattern=NAME)
    secret_name: str = option("Default `rook-ceph-client-<name>`.", default="")
    remove_secret: bool = option("Keep the key in Ceph alone.", default=False)
    security: ClientSecurity = option(default=ClientSecurity)

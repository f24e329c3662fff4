"""The `security` part of a CephCluster."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Literal

from ..._core.spec import Finding, Section, ignored, option, refused


class Rotation(Section):
    key_rotation_policy: Literal["", "Disabled", "KeyGeneration"] = option(
        "With `KeyGeneration`, the keys are rotated whenever `keyGeneration` rises.", default=""
    )
    key_generation: int = option(default=0, ge=0, le=2**32 - 1)

    @property
    def is_enabled(self) -> bool:
        return self.key_rotation_policy == "KeyGeneration"

    @property
    def wanted_generation(self) -> int:
        """The generation that the keys must have reached. It is 0 while rotation is off."""
        return self.key_generation if self.is_enabled else 0

    def findings(self) -> Iterator[Finding]:
        if self.key_generation and not self.is_enabled:
            yield Finding(("keyGeneration",), "has no effect without keyRotationPolicy: KeyGeneration", fatal=False)


class DaemonKeys(Rotation):
    key_type: Literal["", "aes", "aes256k"] = option("Daemons get the best type that Ceph knows.", default="")

    def findings(self) -> Iterator[Finding]:
        yield from super().findings()
        if self.key_type == "aes":
            yield Finding(("keyType",), "has no effect: daemons get aes256k keys wherever Ceph has them", fatal=False)


class CsiKeys(Rotation):
    key_type: Literal["", "aes", "aes256k"] = option(
        "Default `aes`, which kernels before 7.0 need, and of which Ceph warns.", default=""
    )
    keep_prior_key_count_max: int = option(
        "Earlier keys to keep. One that a connected client uses is kept in any case.", default=0, ge=0, le=10
    )

    once_ignored = ("keepPriorKeyCountMax",)


class Cephx(Section):
    allowed_ciphers: tuple[Literal["aes", "aes256k"], ...] = option(
        "The key types that Ceph accepts. A type is withdrawn only once no key has it.", default=()
    )
    daemon: DaemonKeys = option("The daemons' keys, and the administrator's.", default=DaemonKeys)
    csi: CsiKeys = option(default=CsiKeys)
    rbd_mirror_peer: Any = ignored("mirroring is not implemented", upstream_default={"keyRotationPolicy": "Disabled"})

    def findings(self) -> Iterator[Finding]:
        if not self.allowed_ciphers:
            return
        if "aes256k" not in self.allowed_ciphers:
            text = "would lock out the daemons, whose keys are aes256k from Ceph 19.2.6 and 20.2.4 on; add that type"
            yield Finding(("allowedCiphers",), text)
        elif self.csi.key_type and self.csi.key_type not in self.allowed_ciphers:
            yield Finding(("allowedCiphers",), f"lacks {self.csi.key_type}, which csi.keyType asks for; add that type")


class Security(Section):
    cephx: Cephx = option(default=Cephx)
    kms: Any = refused("a key management service is not implemented; without it, the disks' keys are kept in Secrets")
    key_rotation: Any = ignored("the keys of encrypted disks are not rotated", upstream_default={"schedule": "@weekly"})

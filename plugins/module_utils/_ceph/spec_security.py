"""The `security` part of a CephCluster."""

from __future__ import annotations

from typing import Any, Literal

from .._core.spec import Section, ignored, option, refused


class CsiKeys(Section):
    key_type: Literal["", "aes", "aes256k"] = option("Kernels before 7.0 need `aes`, of which Ceph warns.", default="")
    key_rotation_policy: Any = refused("keys are not rotated on request", upstream_default="Disabled")
    key_generation: Any = refused("keys are not rotated on request")
    keep_prior_key_count_max: Any = ignored("keys are not rotated on request")


class Cephx(Section):
    allowed_ciphers: Any = refused("Ceph's own default applies")
    daemon: Any = refused("keys are never rotated on request", upstream_default={"keyRotationPolicy": "Disabled"})
    csi: CsiKeys = option(default=CsiKeys)
    rbd_mirror_peer: Any = ignored("mirroring is not implemented", upstream_default={"keyRotationPolicy": "Disabled"})


class Security(Section):
    cephx: Cephx = option(default=Cephx)
    kms: Any = refused("encrypted OSDs are not implemented")
    key_rotation: Any = refused("encrypted OSDs are not implemented", upstream_default={"schedule": "@weekly"})

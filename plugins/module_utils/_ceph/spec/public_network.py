"""Whether the user has told Ceph where its daemons listen."""

from __future__ import annotations

from .ceph_conf import settings_in
from .cluster import CephClusterSpec

_OPTIONS = ("public_network", "public_addr", "public_addrv")


def names_public_network(spec: CephClusterSpec, override: str, daemon_type: str) -> bool:
    """Whether `network.addressRanges`, the spec's options or `rook-config-override` say where these daemons listen."""
    if spec.network.address_ranges.public:
        return True
    for setting in [*spec.settings, *settings_in(override)]:
        applies = setting.section_type in ("global", daemon_type)
        has_value = setting.value != ""  # a value from a Secret is None, and counts
        if applies and has_value and setting.name in _OPTIONS:
            return True
    return False

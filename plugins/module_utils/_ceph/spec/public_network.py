"""Whether the user has told Ceph where its daemons listen."""

from __future__ import annotations

from .ceph_conf import settings_in
from .spec import CephClusterSpec

_OPTIONS = ("public_network", "public_addr", "public_addrv")


def names_public_network(spec: CephClusterSpec, override: str, daemon_type: str) -> bool:
    """In `network.addressRanges`, in the options of the spec, or in `rook-config-override`."""
    if spec.network.address_ranges.public:
        return True
    # A value from a Secret is None, and counts.
    given = [each for each in [*spec.settings, *settings_in(override)] if each.value != ""]
    return any(each.whom in ("global", daemon_type) and each.name in _OPTIONS for each in given)

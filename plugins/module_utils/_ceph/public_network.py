"""Whether the user has told Ceph where its daemons listen."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .spec import CephClusterSpec

_OPTIONS = ("public_network", "public_addr", "public_addrv")


def names_public_network(spec: CephClusterSpec, override: str, daemon_type: str) -> bool:
    """In `network.addressRanges`, in the options of the spec, or in `rook-config-override`."""
    if spec.network.address_ranges.public:
        return True
    for section, option in [*_options_of(spec), *_options_in(override)]:
        whom = re.split(r"[./]", section)[0]
        # Ceph reads a space, a dash and an underscore in an option's name alike.
        if whom in ("global", daemon_type) and re.sub(r"[\s_-]+", "_", option) in _OPTIONS:
            return True
    return False


def _options_of(spec: CephClusterSpec) -> Iterator[tuple[str, str]]:
    for section, options in spec.ceph_config.items():
        yield from ((section, option) for option, value in options.items() if value)
    for section, from_secrets in spec.ceph_config_from_secret.items():
        yield from ((section, option) for option in from_secrets)


def _options_in(ceph_conf: str) -> Iterator[tuple[str, str]]:
    section = "global"
    for line in ceph_conf.splitlines():
        text = re.split(r"[#;]", line)[0].strip()
        option, _equals, value = text.partition("=")
        if text.startswith("["):
            section = text.strip("[] ")
        elif value.strip(" \t\"'"):
            yield section, option.strip()

"""Reading options as Ceph does, from the text of a ceph.conf."""

from __future__ import annotations

import re
from typing import NamedTuple


class Setting(NamedTuple):
    section: str
    name: str
    # None for a value that is in a Secret.
    value: str | None

    @classmethod
    def of(cls, section: str, name: str, value: str | None) -> Setting:
        """Ceph reads a space, a dash and an underscore in an option's name alike."""
        return cls(section, re.sub(r"[\s_-]+", "_", name.strip()), value)

    @property
    def whom(self) -> str:
        """`global`, or the type of the daemon or client."""
        return re.split(r"[./]", self.section)[0]


def settings_in(ceph_conf: str) -> list[Setting]:
    settings, section = [], "global"
    for line in re.sub(r"\\\r?\n", "", ceph_conf).splitlines():
        text = re.split(r"[#;]", line)[0].strip()
        name, equals, value = text.partition("=")
        if text.startswith("["):
            section = text.strip("[] \t")
        elif equals:
            settings.append(Setting.of(section, name, value.strip(" \t\"'")))
    return settings

"""Reading options as Ceph does, from the text of a ceph.conf."""

from __future__ import annotations

import re
from typing import NamedTuple


class Setting(NamedTuple):
    """One of Ceph's options, with its value."""

    section: str
    name: str
    # None for a value that is in a Secret.
    value: str | None

    @classmethod
    def of(cls, section: str, name: str, value: str | None) -> Setting:
        """The setting with its name in the usual spelling. Ceph reads a space, a dash and an underscore alike."""
        return cls(section, re.sub(r"[\s_-]+", "_", name.strip()), value)

    @property
    def section_type(self) -> str:
        """The type that its section names: `global`, `client`, or a type of daemon, such as `osd` for `osd.3`."""
        return re.split(r"[./]", self.section)[0]


def settings_in(ceph_conf: str) -> list[Setting]:
    settings = []
    section = "global"
    # A backslash at the end of a line continues it.
    lines = re.sub(r"\\\r?\n", "", ceph_conf).splitlines()
    for line in lines:
        without_comment = re.split(r"[#;]", line)[0].strip()
        if without_comment.startswith("["):
            section = without_comment.strip("[] \t")
        elif "=" in without_comment:
            name, value = without_comment.split("=", 1)
            settings.append(Setting.of(section, name, value.strip(" \t\"'")))
    return settings

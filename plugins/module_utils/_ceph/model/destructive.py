"""Which of Ceph's commands destroy something: each that has a destructive verb and is not listed as harmless."""

from __future__ import annotations

import itertools
import re

from ..._core.objects import Json

_DESTRUCTIVE_VERBS = {"rm", "del", "delete", "remove", "purge", "destroy", "zap", "lost", "reset", "trim", "rollback"}
_HARMLESS = (
    "osd safe-to-destroy",  # a question
    "config rm",
    "config-key rm",
    "osd crush rm-device-class",
    "osd pool application rm",  # a tag
    # Ceph refuses these three while anything is in them or uses them.
    "osd crush remove",
    "osd crush rule rm",
    "osd erasure-code-profile rm",
    # The other monitors have all that it had.
    "mon remove",
    "radosgw-admin caps rm",
)


def name_if_destructive(command: Json) -> str:
    """Returns the command's name, without the arguments that users chose, or "" if it destroys nothing."""
    if "tool" in command:
        name = " ".join(itertools.takewhile(lambda word: not word.startswith("-"), command["tool"]))
        flags = [word.partition("=")[0] for word in command["tool"] if word.startswith("--")]
    else:
        name = command.get("arguments", {}).get("prefix", "")
        flags = []
    if name in _HARMLESS:
        return ""
    # A flag can destroy too, as --purge-data does.
    words = re.split(r"[ _-]+", " ".join([name, *flags]))
    return name if _DESTRUCTIVE_VERBS.intersection(words) else ""

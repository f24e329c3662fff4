"""YAML that kubectl reads back as the same values."""

from __future__ import annotations

import functools
from typing import Any

from ..libraries import yaml
from ..objects import Json
from .scalars import plain_scalar


def as_yaml(value: Json) -> str:
    if not value:
        return ""
    return str(yaml.dump(value, Dumper=_dumper(), allow_unicode=True, width=1000))


def _represent_text(dumper: Any, value: str) -> Any:
    return dumper.represent_scalar("tag:yaml.org,2002:str", str(value), style=_style_for(value))


def _style_for(text: str) -> str | None:
    if "\n" in text:
        return "|"
    if plain_scalar(text) != text:  # without quotes, kubectl would read a number, a switch or null
        return "'"
    return None


@functools.cache
def _dumper() -> Any:
    class Dumper(yaml.CSafeDumper):
        def ignore_aliases(self, data: object) -> bool:
            return True

    Dumper.add_representer(str, _represent_text)
    Dumper.add_multi_representer(str, _represent_text)  # Ansible's own string types
    return Dumper

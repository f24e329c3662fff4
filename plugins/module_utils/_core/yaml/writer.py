"""YAML that kubectl reads back as the same values."""

from __future__ import annotations

import functools
from typing import Any

from .libraries import yaml
from .objects import Json
from .yaml_scalars import plain_scalar


def as_yaml(value: Json) -> str:
    return str(yaml.dump(value, Dumper=_dumper(), allow_unicode=True, width=1000)) if value else ""


def _text(dumper: Any, value: str) -> Any:
    style = "|" if "\n" in value else None if plain_scalar(value) == value else "'"
    return dumper.represent_scalar("tag:yaml.org,2002:str", str(value), style=style)


@functools.cache
def _dumper() -> Any:
    class Dumper(yaml.CSafeDumper):
        def ignore_aliases(self, data: object) -> bool:
            return True

    Dumper.add_representer(str, _text)
    Dumper.add_multi_representer(str, _text)  # Ansible's own string types
    return Dumper

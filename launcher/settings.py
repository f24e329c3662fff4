"""The operator's settings: a flag wins over the environment, and that over the file."""

from __future__ import annotations

import argparse
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from plugins.module_utils._core.errors import InvalidInput
from plugins.module_utils._operator.settings import SETTINGS, VARIABLES, checked, chosen

DEFAULT_FILE = Path("/etc/daytwo/config.yaml")


def _flags(arguments: Sequence[str]) -> dict[str, Any]:
    parser = argparse.ArgumentParser(prog="daytwo-operator", description=__doc__, allow_abbrev=False)
    parser.add_argument("--config", type=Path, help=f"the file; default {DEFAULT_FILE}")
    for name, setting in SETTINGS.items():
        bare: dict[str, Any] = {"nargs": "?", "const": "true"} if isinstance(setting.default, bool) else {}
        parser.add_argument(f"--{name}", dest=name, metavar="VALUE", help=setting.help, **bare)
    return vars(parser.parse_args(arguments))


def _file(path: Path) -> dict[str, Any]:
    try:
        return checked(yaml.safe_load(path.read_bytes()) or {}, str(path))
    except (OSError, yaml.YAMLError) as error:
        raise InvalidInput(f"{path}: {error}") from None


def read_settings(arguments: Sequence[str], environment: Mapping[str, str]) -> dict[str, Any]:
    flags = _flags(arguments)
    in_file = _file(flags["config"] or DEFAULT_FILE) if flags["config"] or DEFAULT_FILE.exists() else {}
    settings = {VARIABLES: in_file.get(VARIABLES) or {}}
    return settings | {name: chosen(name, flags[name], environment, in_file) for name in SETTINGS}

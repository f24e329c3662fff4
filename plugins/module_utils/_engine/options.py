"""The options that many modules share, as Ansible's argument specs."""

from __future__ import annotations

from .._core.objects import Json
from .._input.reading import READING_OPTIONS, VALUES_OPTION
from .._kube import connection

MANIFEST_OPTIONS: Json = {
    **connection.OPTIONS,
    "manifests": {"type": "raw", "aliases": ["definition"]},
    "target_namespace": {"type": "str"},
    **READING_OPTIONS,
    **VALUES_OPTION,
}
# No defaults: not given keeps what a resource has stored, and empty clears it.
IMAGE_OPTIONS: Json = {
    "image_overrides": {"type": "dict"},
    "image_pull_secrets": {"type": "list", "elements": "str", "no_log": False},
}
ADOPT_OPTION: Json = {"adopt": {"type": "list", "elements": "str", "default": []}}
WAIT_OPTIONS: Json = {
    "wait_ready": {"type": "bool", "default": True},
    "wait_timeout": {"type": "int", "default": 900},
}
STATE_OPTION: Json = {"state": {"type": "str", "choices": ["present", "absent"], "default": "present"}}

"""Checking the keys of the maps that go by component, such as `placement` and `resources`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from ..._core.errors import did_you_mean
from ..._core.objects import present
from ..._core.spec import Finding, Section
from .csi import CONTROLLER, NODE_PLUGIN, SIDECARS

_PODS = ("all", "mon", "mgr", "osd", "prepareosd", CONTROLLER, NODE_PLUGIN)
# The keys that have an effect, by the field of the spec.
VALID_KEYS = {
    "placement": _PODS,
    "priorityClassNames": (*_PODS, "cmdreporter"),
    "resources": (*_PODS, SIDECARS, "mgr-sidecar", "cmdreporter", "cmd-reporter", "detect-version"),
    "labels": (*_PODS, "monitoring", "cmdreporter", "dashboard", "clusterMetadata"),
    "annotations": (*_PODS, "cmdreporter", "dashboard", "clusterMetadata"),
}
# Rook's other components. No pod of ours takes anything from these keys.
_OTHER_COMPONENTS = (
    *("arbiter", "cleanup", "crashcollector", "exporter", "logcollector", "keyrotation"),
    *("mds", "rgw", "rbdmirror", "fsmirror", "floating-mon-shutdown", "toolbox"),
)
_KNOWN_IN_LOWER_CASE = {*_OTHER_COMPONENTS, *(key.lower() for keys in VALID_KEYS.values() for key in keys)}


def component_findings(field: str, given: Mapping[str, object], valid: Sequence[str]) -> Iterator[Finding]:
    """Refuses the keys that look like mistakes, and warns of others that have no effect. Rook takes any key."""
    unused = []
    for key, value in given.items():
        is_device_class = field == "resources" and key.startswith("osd-")
        if key in valid or is_device_class:
            continue
        if _is_a_mistake(field, key, valid):
            yield Finding((field, key), f"unknown component{did_you_mean(key, valid, 0.4)}")
        elif _sets_anything(value):
            unused.append(key)

    if len(unused) == 1:
        yield Finding((field, unused[0]), f"has no effect: no pod takes its {field} from this key", fatal=False)
    elif unused:
        text = f"{', '.join(unused)} have no effect: no pod takes its {field} from these keys"
        yield Finding((field,), text, fatal=False)


def _is_a_mistake(field: str, key: str, valid: Sequence[str]) -> bool:
    """Whether a key that is not valid here is refused: one that may be a typing slip, and any stray placement."""
    is_a_component = key.lower() in _KNOWN_IN_LOWER_CASE
    differs_only_in_case = key.lower() in map(str.lower, valid)
    if is_a_component and not differs_only_in_case:
        return False
    return field == "placement" or bool(did_you_mean(key, valid))


def _sets_anything(value: object) -> bool:
    if isinstance(value, Section):
        return bool(present(value.as_json()))
    return bool(value)

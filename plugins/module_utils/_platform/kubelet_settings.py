"""The settings of a KubeletConfig: those that the user asks for, and those that the kubelets will get."""

from __future__ import annotations

import re

from .._core.errors import InvalidInput, did_you_mean
from .._core.objects import Json, dig, merged, present
from .._kube.client import FIELD_MANAGER

_OPTIONS = "cpuManagerPolicyOptions"
_ACROSS_CORES = "distribute-cpus-across-cores"
_NOT_WITH_ACROSS_CORES = ("full-pcpus-only", "distribute-cpus-across-numa")
_POLICY_OPTIONS = (
    *_NOT_WITH_ACROSS_CORES,
    "align-by-socket",
    _ACROSS_CORES,
    "strict-cpu-reservation",
    "prefer-align-cpus-by-uncorecache",
)
# One CPU, or a range of them.
_CPUS = re.compile(r"(?P<first>\d{1,4})(?:-(?P<last>\d{1,4}))?", re.ASCII)
# How managedFields names our own writes.
_OURS = (FIELD_MANAGER, "Apply")


def settings_of(given: Json) -> Json:
    """Turns the module's parameters into a kubelet's settings. It refuses those with which none would start."""
    options = given["cpu_manager_policy_options"]
    for name in options:
        if name not in _POLICY_OPTIONS:
            hint = did_you_mean(name, _POLICY_OPTIONS)
            raise InvalidInput(f"cpu_manager_policy_options: unknown option {name}{hint}")
    reserved = given["reserved_cpus"].replace(" ", "")
    settings = {
        "cpuManagerPolicy": given["cpu_manager_policy"],
        "topologyManagerPolicy": given["topology_manager_policy"],
        "topologyManagerScope": given["topology_manager_scope"],
        **present({_OPTIONS: dict.fromkeys(options, "true"), "reservedSystemCPUs": reserved}),
    }
    if conflict := conflict_in(settings):
        raise InvalidInput(conflict)
    reserved_cpus(settings)  # refuses a list that cannot be read
    return settings


def conflict_in(settings: Json) -> str:
    """Says why a kubelet would not start with these settings. Empty if it would."""
    options = settings.get(_OPTIONS) or {}
    topology_policy = settings["topologyManagerPolicy"]
    if settings["cpuManagerPolicy"] != "static":
        if options:
            return f"the option {min(options)} needs cpu_manager_policy static"
        if topology_policy != "none":
            return f"topology_manager_policy {topology_policy} needs cpu_manager_policy static"

    enabled = [name for name, value in options.items() if str(value).lower() in ("true", "t", "1")]
    if "align-by-socket" in enabled and topology_policy == "single-numa-node":
        return "the option align-by-socket does not go with topology_manager_policy single-numa-node"
    if _ACROSS_CORES in enabled:
        for name in enabled:
            if name in _NOT_WITH_ACROSS_CORES:
                return f"the option {_ACROSS_CORES} does not go with {name}"
    return ""


def reserved_cpus(settings: Json) -> set[int]:
    text = str(settings.get("reservedSystemCPUs") or "").replace(" ", "")
    if not text:
        return set()
    cpus: set[int] = set()
    for distinct_range in {_cpu_range(part) for part in text.split(",")}:
        cpus.update(distinct_range)
    return cpus


def _cpu_range(text: str) -> range:
    if match := _CPUS.fullmatch(text):
        first = int(match["first"])
        last = int(match["last"] or first)
        if first <= last:
            return range(first, last + 1)
    raise InvalidInput("reserved_cpus must be a list of CPUs such as 0,1 or 0-3")


def settings_in(config: Json | None) -> Json:
    return dict(dig(config, "spec", "kubeletConfig", default={}))


def after_applying(wanted: Json, config: Json | None) -> Json:
    """Returns the settings that the KubeletConfig will have once `wanted` is applied.

    An apply drops a setting that it no longer names only if nobody else has set it.
    """
    return merged(_set_by_others(settings_in(config), config, path=()), wanted)


def _set_by_others(settings: Json, config: Json | None, path: tuple[str, ...]) -> Json:
    """Leaves out the settings that we alone own. `path` leads from `kubeletConfig` to these settings."""
    kept = {}
    for key, value in settings.items():
        if _owners(config, (*path, key)) == {_OURS}:
            continue
        kept[key] = _set_by_others(value, config, (*path, key)) if isinstance(value, dict) else value
    return kept


def _owners(config: Json | None, path: tuple[str, ...]) -> set[tuple[str, str]]:
    """Returns the manager and operation of each entry of managedFields that has this setting."""
    keys = [f"f:{key}" for key in ("spec", "kubeletConfig", *path)]
    entries = dig(config, "metadata", "managedFields", default=())
    return {(entry["manager"], entry["operation"]) for entry in entries if dig(entry, "fieldsV1", *keys) is not None}

"""The settings of a KubeletConfig: those that the user asks for, and those that the kubelets will get."""

from __future__ import annotations

import re

from .._core.errors import InvalidInput, did_you_mean
from .._core.objects import Json, dig, merged, present
from .._kube.client import FIELD_MANAGER

_OPTIONS = "cpuManagerPolicyOptions"
_ACROSS_CORES = "distribute-cpus-across-cores"
_POLICY_OPTIONS = (
    *("full-pcpus-only", "distribute-cpus-across-numa", "align-by-socket", _ACROSS_CORES),
    *("strict-cpu-reservation", "prefer-align-cpus-by-uncorecache"),
)


def settings_of(given: Json) -> Json:
    options, reserved = given["cpu_manager_policy_options"], given["reserved_cpus"].replace(" ", "")
    for name in set(options) - set(_POLICY_OPTIONS):
        raise InvalidInput(f"cpu_manager_policy_options: unknown option {name}{did_you_mean(name, _POLICY_OPTIONS)}")
    settings = {
        "cpuManagerPolicy": given["cpu_manager_policy"],
        "topologyManagerPolicy": given["topology_manager_policy"],
        "topologyManagerScope": given["topology_manager_scope"],
        **present({_OPTIONS: dict.fromkeys(options, "true"), "reservedSystemCPUs": reserved}),
    }
    if conflict := conflict_in(settings):
        raise InvalidInput(conflict)
    reserved_cpus(settings)
    return settings


def conflict_in(settings: Json) -> str:
    """Why a kubelet would not start with them."""
    named, topology = settings.get(_OPTIONS) or {}, settings["topologyManagerPolicy"]
    options = [name for name, value in named.items() if str(value).lower() in ("true", "t", "1")]
    if settings["cpuManagerPolicy"] != "static" and (named or topology != "none"):
        needy = f"the option {min(named)}" if named else f"topology_manager_policy {topology}"
        return f"{needy} needs cpu_manager_policy static"
    if "align-by-socket" in options and topology == "single-numa-node":
        return "the option align-by-socket does not go with topology_manager_policy single-numa-node"
    if _ACROSS_CORES in options and (rivals := [name for name in options if name in _POLICY_OPTIONS[:2]]):
        return f"the option {_ACROSS_CORES} does not go with {rivals[0]}"
    return ""


def reserved_cpus(settings: Json) -> set[int]:
    text = str(settings.get("reservedSystemCPUs") or "").replace(" ", "")
    spans = [re.fullmatch(r"(\d{1,4})(?:-(\d{1,4}))?", part, re.ASCII) for part in text.split(",") if text]
    ranges = [range(int(span[1]), int(span[2] or span[1]) + 1) if span else range(0) for span in spans]
    if not all(ranges):
        raise InvalidInput("reserved_cpus must be a list of CPUs such as 0,1 or 0-3")
    return set().union(*set(ranges))


def settings_in(config: Json | None) -> Json:
    return dict(dig(config, "spec", "kubeletConfig", default={}))


def after_applying(wanted: Json, config: Json | None) -> Json:
    """An apply drops a setting that it no longer names only if nobody else has set it."""

    def owners(*path: str) -> set[tuple[str, str]]:
        keys = [f"f:{key}" for key in ("spec", "kubeletConfig", *path)]
        entries = dig(config, "metadata", "managedFields", default=())
        return {(each["manager"], each["operation"]) for each in entries if dig(each, "fieldsV1", *keys) is not None}

    def of_others(settings: Json, *path: str) -> Json:
        return {
            key: of_others(value, *path, key) if isinstance(value, dict) else value
            for key, value in settings.items()
            if owners(*path, key) != {(FIELD_MANAGER, "Apply")}
        }

    return merged(of_others(settings_in(config)), wanted)

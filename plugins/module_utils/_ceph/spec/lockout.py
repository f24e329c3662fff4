"""Options that would shut everyone out of Ceph. Taking one back needs the very connection that it breaks.

Many of them act only when a monitor next starts, so trying a connection afterwards would not find them.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..._core.objects import Json, Ref, dig
from ..._core.spec import Finding
from .. import names
from .ceph_conf import Setting, settings_in


class Rule(NamedTuple):
    # A regular expression for the options' names.
    names: str
    # A regular expression for the values that do no harm.
    harmless: str
    # The same in words, for the refusal.
    advice: str
    concerns_clients: bool = True


_ON = "true|1"
_OFF = r"false|0|0\.0+|"
_NO_VALUE_AT_ALL = "(?!)"
_MODE = "(crc|secure)"
_RULES = (
    Rule("auth_(cluster|service)_required", "cephx", "only cephx is safe"),
    Rule("auth_client_required", "cephx( none)?|none cephx", "it must include cephx"),
    Rule("auth_supported", "cephx|", "only cephx is safe"),
    Rule("cephx_(cluster_|service_)?require_version", "1|2", "cephx has the versions 1 and 2"),
    Rule(
        "ms_(public_)?type", r"async(\+posix)?", "only async+posix is safe; for RDMA between OSDs, use ms_cluster_type"
    ),
    Rule("ms_cluster_type", r"async(\+posix|\+rdma|\+dpdk)?|", "it must be async+posix, async+rdma or async+dpdk"),
    Rule("ms_(mon_)?(cluster|service|client)_mode", f"{_MODE}( {_MODE})?", "it must be crc, secure or both"),
    Rule("ms_bind_(msgr2|ipv4)", _ON, "the monitors' addresses need it to be true"),
    Rule("ms_crc_(data|header)", _ON, "a new client has it true, and both ends must agree"),
    Rule("ms_blackhole_.+|ms_inject_socket_failures", _OFF, "it is for Ceph's own tests"),
    Rule("mon_host_override|key|keyfile", "", "the monitors' addresses and the keys come from Secrets"),
    Rule(
        "admin_socket|run_dir",
        _NO_VALUE_AT_ALL,
        "the probes look for each daemon's socket in /run/ceph",
        concerns_clients=False,
    ),
)
# The option with the modes that a client offers, and the one with those that the other end accepts.
_ACCEPTING_OPTION = {"ms_mon_client_mode": "ms_mon_service_mode", "ms_client_mode": "ms_service_mode"}


def danger(setting: Setting) -> str:
    """Why this setting is refused, or nothing if it is harmless. The answer never quotes the value."""
    rule = _rule_for(setting)
    if rule is None:
        return ""
    if setting.value is None:
        return "it can shut every client out of Ceph, so it cannot come from a Secret; give it in cephConfig"
    value = " ".join(_words(setting.value))
    if rule.harmless in (_ON, _OFF):
        value = value.lower()
    if re.fullmatch(rule.harmless, value):
        return ""
    return f"this value can shut every client out of Ceph, also the one that would take it back: {rule.advice}"


def dangers(settings: Iterable[Setting]) -> dict[Setting, str]:
    """The settings that are refused, alone or in combination, each with the reason."""
    settings = list(settings)
    reasons = {}
    for setting in settings:
        if why := danger(setting):
            reasons[setting] = why
    for offering, accepting in _ACCEPTING_OPTION.items():
        for offer in _given(offering, settings):
            if _is_turned_down(offer, _given(accepting, settings)):
                reasons.setdefault(offer, f"it shares no mode with {accepting}, which shuts every client out of Ceph")
    return reasons


def override_findings(objects: list[Json], resources: list[Ref]) -> Iterator[Finding]:
    """Refuses a `rook-config-override` among the manifests that has such a setting.

    Ordinary objects are applied first, and from then on any daemon that starts would read the file.
    """
    namespaces = {ref.namespace for ref in resources if ref.kind == names.KIND}
    for index, body in enumerate(objects):
        ref = Ref.of(body)
        is_override = ref.kind == "ConfigMap" and ref.name == names.OVERRIDE
        if not (is_override and ref.namespace in namespaces):
            continue
        ceph_conf = dig(body, "data", "config", default="")
        for setting, why in dangers(settings_in(ceph_conf)).items():
            yield Finding((index,), f"{ref} sets {setting.name} in [{setting.section}]: {why}")


def _rule_for(setting: Setting) -> Rule | None:
    for rule in _RULES:
        if re.fullmatch(rule.names, setting.name):
            is_exempt = setting.section_type == "client" and not rule.concerns_clients
            return None if is_exempt else rule
    return None


def _given(name: str, settings: list[Setting]) -> list[Setting]:
    """The settings of this option, in any section, that have a value."""
    return [setting for setting in settings if setting.name == name and setting.value]


def _is_turned_down(offer: Setting, services: list[Setting]) -> bool:
    """Whether some service accepts none of the modes that a client offers."""
    offered = set(_words(offer.value or ""))
    return any(offered.isdisjoint(_words(service.value or "")) for service in services)


def _words(value: str) -> list[str]:
    return re.findall(r"[^\s,;]+", value)

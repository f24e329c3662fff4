"""Options that would shut everyone out of Ceph. Taking one back needs the very connection that it breaks.

Many of them act only when a monitor next starts, so trying a connection afterwards would not find them.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .._core.objects import Json, Ref, dig
from .._core.spec import Finding
from . import names
from .ceph_conf import Setting, settings_in


class Rule(NamedTuple):
    names: str
    # The values that do no harm, and the same in words.
    harmless: str
    advice: str
    concerns_clients: bool = True


_ON, _OFF = "true|1", r"false|0|0\.0+|"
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
    Rule("admin_socket|run_dir", "(?!)", "the probes look for each daemon's socket in /run/ceph", False),
)
# What one end offers, and what the other accepts.
_ENDS = (("ms_mon_client_mode", "ms_mon_service_mode"), ("ms_client_mode", "ms_service_mode"))


def _words(value: str) -> list[str]:
    return re.findall(r"[^\s,;]+", value)


def danger(setting: Setting) -> str:
    """Why it must not be set, if so. The value is never quoted."""
    rule = next((rule for rule in _RULES if re.fullmatch(rule.names, setting.name)), None)
    if not rule or (setting.whom == "client" and not rule.concerns_clients):
        return ""
    if setting.value is None:
        return "it can shut every client out of Ceph, so it cannot come from a Secret; give it in cephConfig"
    value = " ".join(_words(setting.value))
    if re.fullmatch(rule.harmless, value.lower() if rule.harmless in (_ON, _OFF) else value):
        return ""
    return f"this value can shut every client out of Ceph, also the one that would take it back: {rule.advice}"


def dangers(settings: Iterable[Setting]) -> dict[Setting, str]:
    settings = list(settings)
    found = {setting: why for setting in settings if (why := danger(setting))}
    for offered, accepted in _ENDS:
        for client in (each for each in settings if each.name == offered and each.value):
            services = [each.value for each in settings if each.name == accepted and each.value]
            if any(set(_words(service)).isdisjoint(_words(client.value or "")) for service in services):
                found.setdefault(client, f"it shares no mode with {accepted}, which shuts every client out of Ceph")
    return found


def override_findings(objects: list[Json], resources: list[Ref]) -> Iterator[Finding]:
    """Ordinary objects are applied first, and from then on any daemon that starts would read the file."""
    namespaces = {ref.namespace for ref in resources if ref.kind == names.KIND}
    for index, body in enumerate(objects):
        ref = Ref.of(body)
        if (ref.kind, ref.name) == ("ConfigMap", names.OVERRIDE) and ref.namespace in namespaces:
            for setting, why in dangers(settings_in(dig(body, "data", "config", default=""))).items():
                yield Finding((index,), f"{ref} sets {setting.name} in [{setting.section}]: {why}")

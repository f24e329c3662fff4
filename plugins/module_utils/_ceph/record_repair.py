"""Bringing a lost or old record up to date: from its spare copy, and from what the cluster itself shows.

A monitor's name is never used twice. So one that the record has not heard of is newer than the record, and one that it
has heard of and no longer lists is gone for good. The same holds for the ConfigMap that lists the monitors.
"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

from .._core.objects import Json, decoded, dig, labels_of
from .._engine.plan import Action
from .._engine.record import Record
from .._kube.scheduling import HOSTNAME, Node
from . import names
from .monitor import MONITOR_ADDRESS, MSGR2_PORT, Monitor, address_in

if TYPE_CHECKING:
    from .cluster import Site


def repaired(site: Site, nodes: Mapping[str, Node]) -> Record:
    if not site.identity:
        return site.record
    record = site.spare.mended(site.record) if site.spare else site.record
    if not record.is_accepted:
        return record
    site = replace(site, record=record)
    found = _monitors(site, nodes) | _history(site) | _key_rounds(site)
    return Record(record.owner, {key: value for key, value in {**record.values, **found}.items() if value is not None})


def repairs(stored: Record, mended: Record) -> list[Action]:
    values = {**dict.fromkeys(stored.values), **mended.values}
    what = "the record, brought up to date" if stored.values else "the record, rebuilt from its spare copy"
    return stored.remember(what, **values)


def _monitors(site: Site, nodes: Mapping[str, Node]) -> Json:
    named = site.record.get("monitors_named", 0)
    observed = _in_cephs_map(site, nodes) | _listed(site) | _deployed(site, nodes)
    known = {monitor.name for monitor in site.monitors}
    newer = [each for name, each in observed.items() if name not in known and names.index_of(name) >= named]
    newer.sort(key=lambda monitor: names.index_of(monitor.name))
    monitors = []
    for monitor in [*site.monitors, *newer]:
        if monitor.retiring or not _was_removed(site, monitor):
            monitors.append(monitor)
        elif any(site.get(kind, names.daemon("mon", monitor.name)) for kind in ("Deployment", "Service")):
            monitors.append(replace(monitor, retiring=True))  # so that its objects go
    found: Json = {"monitors": list(map(asdict, monitors))} if monitors != site.monitors else {}
    if (count := max([_names_used(site), *(names.index_of(each.name) + 1 for each in newer)])) > named:
        # A new monitor is placed only once a restore of the quorum is over.
        found |= {"monitors_named": count, "sole_survivor": None}
    return found


def _was_removed(site: Site, monitor: Monitor) -> bool:
    if site.is_exempt("mon", monitor.name) or (site.report and monitor.name in site.report.monitors):
        return False
    listed = _listed(site)
    was_struck_off = bool(listed) and monitor.name not in listed and names.index_of(monitor.name) < _names_used(site)
    if site.report:
        return was_struck_off or not _may_be_joining(site, monitor)
    return was_struck_off and monitor.name not in site.daemons("mon")


def _may_be_joining(site: Site, monitor: Monitor) -> bool:
    """They join one at a time, so only the newest can."""
    others = [*(each.name for each in site.monitors), *(site.report.monitors if site.report else ())]
    return names.index_of(monitor.name) == max(map(names.index_of, others))


def _endpoints(site: Site) -> Json:
    return dict(dig(site.get("ConfigMap", names.ENDPOINTS), "data", default={}))


def _names_used(site: Site) -> int:
    last = _endpoints(site).get("maxMonId", "")
    return int(last) + 1 if re.fullmatch("[0-9]{1,4}", last) else 0


def _listed(site: Site) -> dict[str, Monitor]:
    """The ConfigMap outlives `delete`. One that someone has mangled says nothing."""
    endpoints, listed = _endpoints(site), {}
    try:
        places = json.loads(endpoints["mapping"])["node"]
        for entry in endpoints["data"].split(","):
            name, endpoint = entry.split("=")
            address, port = endpoint.split(":")
            on_host = not site.get("Service", names.daemon("mon", name))
            place = places[name]
            listed[name] = Monitor(name, place["Name"], place["Hostname"], on_host, int(port) == MSGR2_PORT, address)
    except (KeyError, TypeError, ValueError):
        return {}
    return listed


def _deployed(site: Site, nodes: Mapping[str, Node]) -> dict[str, Monitor]:
    node_names, deployed = {node.hostname: node.name for node in nodes.values()}, {}
    for name, body in site.daemons("mon").items():
        pod = body["spec"]["template"]["spec"]
        address, _colon, port = address_in(pod).partition(":")
        if address and (hostname := dig(pod, "nodeSelector", HOSTNAME)):
            node, on_host = node_names.get(hostname, hostname), bool(pod.get("hostNetwork"))
            deployed[name] = Monitor(name, node, hostname, on_host, bool(port), address)
    return deployed


def _in_cephs_map(site: Site, nodes: Mapping[str, Node]) -> dict[str, Monitor]:
    """After a restore from an older export. An address tells the node only on the host network."""
    if not site.report:
        return {}
    by_address = {node.annotations.get(MONITOR_ADDRESS, node.address): node for node in nodes.values()}
    found = {}
    for entry in site.report.monitor_map.get("mons", ()):
        name, endpoints = entry["name"], [each["addr"] for each in dig(entry, "public_addrs", "addrvec", default=())]
        address = endpoints[0].partition(":")[0] if endpoints else None
        # One that is in quorum with no Deployment of ours is run by someone else.
        if address and (node := by_address.get(address)) and name not in site.report.quorum:
            found[name] = Monitor(name, node.name, node.hostname, True, len(endpoints) == 1, address)
    return found


def _history(site: Site) -> Json:
    """Without this note, blank monitors would found an empty cluster."""
    was_published = decoded(site.get("Secret", names.CONNECTION)).get("has_had_quorum")
    return {"has_had_quorum": True} if was_published or site.daemons("mgr") or site.daemons("osd") else {}


def _key_rounds(site: Site) -> Json:
    """An older count would restart the daemons for nothing."""
    rounds = dict(site.record.get("key_rounds", {}))
    for body in site.all_daemons:
        count = dig(body, "spec", "template", "metadata", "annotations", names.KEY_ROUND, default="")
        stage = labels_of(body)[names.DAEMON_TYPE]
        if count.isdecimal() and int(count) > rounds.get(stage, 0):
            rounds[stage] = int(count)
    return {"key_rounds": rounds} if rounds else {}

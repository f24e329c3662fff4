"""Having the workbenches read what is left: first the stores and the disks' labels, and then each OSD."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ...._core.objects import Json
from ...._engine.plan import Action
from ...model.keys import ADMIN, Identity, new_key
from ...osd import device_sets
from ...programs.recovery import new_store, old_osds, old_stores
from ...releases import Version
from . import keys, workbenches
from .evidence import Remains
from .findings import OldOsd
from .state import ClusterWithWorkbenches, RecoveryState
from .workbenches import Call, Read


def _read(what: str, reason: str, calls: Sequence[Call]) -> list[Action]:
    return [Read("read", what, reason, calls)] if calls else []


def stores(cluster: RecoveryState) -> list[Action]:
    calls = []
    for place, bench in cluster.benches.items():
        monitor = workbenches.monitor_on(place)
        if (monitor or place in cluster.nodes) and "stores" not in bench.notes:
            calls.append(Call(bench.pod, old_stores.examine, {"claim_of": monitor}))
    return _read("the monitors' stores", "each from a copy", calls)


def labels(cluster: ClusterWithWorkbenches, disk_keys: Mapping[str, str]) -> list[Action]:
    calls = []
    for place, bench in cluster.benches.items():
        if not workbenches.monitor_on(place) and "disks" not in bench.notes:
            arguments = {
                "listed": cluster.listed_devices(place),
                "disk_key": disk_keys.get(device_sets.claim_at(place), ""),
            }
            calls.append(Call(bench.pod, old_osds.look, arguments))
    return _read("the disks' labels", "", calls)


def osds(cluster: RecoveryState, remains: Remains) -> list[Action]:
    calls = []
    for place, bench in cluster.benches.items():
        here = [osd for osd in remains.osds if osd.place == place]
        if {osd.uuid for osd in here} - bench.notes.get("osds", {}).keys():
            calls.append(
                Call(bench.pod, old_osds.examine, {"osds": [address_of(cluster, remains, osd) for osd in here]})
            )
    return _read("each OSD's key and newest map", "", calls)


def maps(cluster: RecoveryState, remains: Remains, osd: OldOsd, version: Version) -> list[Action]:
    """Tries the rebuild, with keys that are thrown away."""
    entries = keys.of_identity(Identity(remains.fsid, new_key(version), ADMIN, new_key(version)))
    call = Call(
        cluster.benches[osd.place].pod, new_store.read_maps_of, rebuilding(cluster, remains, osd, entries, version)
    )
    return _read(f"the maps of osd.{osd.id}", "no store is whole and current", [call])


def rebuilding(cluster: RecoveryState, remains: Remains, osd: OldOsd, entries: keys.Keys, version: Version) -> Json:
    """The arguments of a rebuild from this OSD."""
    return {
        "osd": address_of(cluster, remains, osd),
        "keyring": keys.as_keyring(entries),
        "key_types": keys.types_of(entries, version),
    }


def address_of(cluster: RecoveryState, remains: Remains, osd: OldOsd) -> Json:
    """What a program needs to open the OSD."""
    disk_key = keys.disk_key_of(cluster, remains, osd)
    return {"uuid": osd.uuid, "device": osd.device, "is_lvm": osd.is_lvm, "disk_key": disk_key}

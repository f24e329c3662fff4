"""Deleting a CephFilesystem: it is either stopped, with its data kept, or destroyed."""

from __future__ import annotations

from .._core.objects import Json, dig
from .._engine.actions import Delete
from .._engine.destruction import Destroy, Target
from .._engine.plan import Action, Plan, in_turn
from . import mds, names, pool_contents, pool_removal, subvolume_group
from .admin import Tell, mgr, mon
from .service_step import Service
from .spec_filesystem import FilesystemSpec

Filesystem = Service[FilesystemSpec]
# Ceph's own name for where the subvolumes of no group are.
_NO_GROUP = "_nogroup"


def questions(service: Filesystem, pools: list[str], is_preserved: bool) -> dict[str, Json]:
    if not is_preserved:
        return pool_removal.questions(service, [*pool_removal.doomed(service, pools), *_data_pools(service)])
    if service.confirmed or not _is_open(service):
        return {}
    return {
        "groups": mgr("fs subvolumegroup ls", vol_name=service.ref.name),
        f"subvolumes in {_NO_GROUP}": mgr("fs subvolume ls", vol_name=service.ref.name),
    }


def questions_on_groups(service: Filesystem) -> dict[str, Json]:
    return {
        f"subvolumes in {group}": mgr("fs subvolume ls", vol_name=service.ref.name, group_name=group)
        for group in _groups(service)
    }


def stopping(service: Filesystem) -> Plan:
    name, mds_map = service.ref.name, _mds_map(service)
    daemons = _daemons(service)
    if not mds_map.get("max_mds"):
        is_flushing = mds_map.get("up") and daemons
        return in_turn(Plan(waiting_for="its ranks to flush their journals" if is_flushing else ""), daemons)
    service.refuse_while_in_use([*_dependants(service), *_volumes(service)])
    down = mon("fs set", fs_name=name, var="down", val="true")
    return in_turn([Tell("stop", f"the file system {name}", "its data stays", service.cluster.admin, [down])], daemons)


def destruction(service: Filesystem, pools: list[str]) -> Plan:
    name, doomed = service.ref.name, pool_removal.doomed(service, pools)
    files = [pool_contents.of(service, pool) for pool in _data_pools(service)]
    # Its metadata is never without objects, and is worth as much as the files that it describes.
    metadata = [Target.as_good_as(f"the pool {pool}", files) for pool in doomed if _role(service, pool) == "metadata"]
    if not files:  # a deletion that was cut short has dropped them already
        metadata = [Target.empty(each.name, service.report.read_at) for each in metadata]
    dropping = pool_removal.actions(service, doomed, metadata)
    if not _mds_map(service):
        return in_turn(_daemons(service), dropping)
    service.refuse_while_in_use(_dependants(service))
    commands = [mon(prefix, fs_name=name, yes_i_really_mean_it=True) for prefix in ("fs fail", "fs rm")]
    removal = Tell("delete", f"the file system {name}", "", service.cluster.admin, commands)
    evidence = Target.as_good_as(f"the file system {name}", files)
    return in_turn([Destroy.of(removal, [evidence], service.consent)], _daemons(service), dropping)


def _mds_map(service: Filesystem) -> Json:
    return service.report.filesystems.get(service.ref.name, {})


def _is_open(service: Filesystem) -> bool:
    return bool(_mds_map(service).get("max_mds")) and service.report.is_served(service.ref.name)


def _daemons(service: Filesystem) -> list[Action]:
    return [Delete.of(body) for body in mds.objects_of(service.cluster, service.ref.name)]


def _role(service: Filesystem, pool: str) -> str:
    """`metadata` or `data`, if this file system has or had the pool. Ceph's mark on it outlives the file system."""
    live, mds_map = service.report.pools[pool], _mds_map(service)
    marks = dig(live, "application_metadata", "cephfs", default={})
    if live["pool"] in mds_map.get("data_pools", ()) or marks.get("data") == service.ref.name:
        return "data"
    is_metadata = live["pool"] == mds_map.get("metadata_pool") or marks.get("metadata") == service.ref.name
    return "metadata" if is_metadata else ""


def _data_pools(service: Filesystem) -> list[str]:
    """Also those that somebody else has attached: they stay, but nobody could find the files in them again."""
    return [pool for pool in service.report.pools if _role(service, pool) == "data"]


def _dependants(service: Filesystem) -> list[Target]:
    return [
        Target(str(ref), f"the {ref.kind} {ref.name} depends on it")
        for ref, record in service.cluster.dependants.items()
        if ref.kind == names.SUBVOLUME_GROUP and not record.get("deleting")
        if dig(record.get("spec"), "filesystemName") == service.ref.name
    ]


def _groups(service: Filesystem) -> list[str]:
    """Ceph's own start with an underscore."""
    return [each["name"] for each in service.answer("groups") or () if not each["name"].startswith("_")]


def _volumes(service: Filesystem) -> list[Target]:
    """CSI keeps each volume as a subvolume. With no metadata server there is no service to take away."""
    if not mds.deployed(service.cluster, service.ref.name):
        return []
    if service.answer("groups") is None:
        return [Target("its subvolume groups", "its subvolume groups cannot be listed, so it may be in use")]
    groups = [
        subvolume_group.contents(service.ref.name, group, service.answers.get(f"subvolumes in {group}"))
        for group in (*_groups(service), _NO_GROUP)
    ]
    return [group for group in groups if group.name not in service.gone_by_now]

"""Deleting a CephFilesystem: it is either stopped, with its data kept, or destroyed."""

from __future__ import annotations

from ...._core.objects import Json, dig
from ...._engine.actions import Delete
from ...._engine.plan import Action, Plan, in_turn
from ...._engine.safety.destruction import Destroy, Target
from ... import names
from ...model.admin import mgr, mon
from ...spec.services.filesystem import FilesystemSpec
from .. import bound_volumes, subvolume_group
from ..pools import contents as pool_contents
from ..pools import removal as pool_removal
from ..service import Service
from . import mds_objects

Filesystem = Service[FilesystemSpec]
# Ceph's own name for where the subvolumes of no group are.
_NO_GROUP = "_nogroup"


# Stopping it


def questions_before_stopping(service: Filesystem) -> dict[str, Json]:
    """Asks for its subvolume groups and loose subvolumes, unless the deletion is confirmed or nobody can answer."""
    name = service.ref.name
    can_answer = _mds_map(service).get("max_mds") and service.report.is_served(name)
    if service.confirmed or not can_answer:
        return {}
    return {
        "groups": mgr("fs subvolumegroup ls", vol_name=name),
        f"subvolumes in {_NO_GROUP}": mgr("fs subvolume ls", vol_name=name),
    }


def questions_on_groups(service: Filesystem) -> dict[str, Json]:
    """Asks for the subvolumes of each group that the first answers name."""
    return {
        f"subvolumes in {group}": mgr("fs subvolume ls", vol_name=service.ref.name, group_name=group)
        for group in _listed_groups(service)
    }


def stopping(service: Filesystem) -> Plan:
    """Takes the file system down, lets its ranks flush their journals, and deletes its daemons."""
    name = service.ref.name
    mds_map = _mds_map(service)
    daemon_deletions = _daemon_deletions(service)
    if mds_map.get("max_mds"):
        claims = bound_volumes.in_filesystem(service, name)
        service.refuse_while_in_use([*_dependent_groups(service), *(claims or _volumes_in_use(service))])
        command = mon("fs set", fs_name=name, var="down", val="true")
        stop = service.ceph_action("stop", f"the file system {name}", [command], reason="its data stays")
        return in_turn([stop], daemon_deletions)

    is_flushing = mds_map.get("up") and daemon_deletions
    return in_turn(Plan(waiting_for="its ranks to flush their journals" if is_flushing else ""), daemon_deletions)


def _listed_groups(service: Filesystem) -> list[str]:
    """The subvolume groups that Ceph has listed, without its own, whose names start with an underscore."""
    groups = service.answer("groups") or ()
    return [group["name"] for group in groups if not group["name"].startswith("_")]


def _volumes_in_use(service: Filesystem) -> list[Target]:
    """Whether each group was seen to have no subvolumes. CSI keeps each volume as a subvolume."""
    if not mds_objects.deployed(service.cluster, service.ref.name):  # then there is no service to take away
        return []
    if service.answer("groups") is None:
        return [Target("its subvolume groups", "its subvolume groups cannot be listed, so it may be in use")]
    uses = []
    for group in (*_listed_groups(service), _NO_GROUP):
        contents = subvolume_group.evidence(service.ref.name, group, service.answers.get(f"subvolumes in {group}"))
        if contents.name not in service.gone_by_now:
            uses.append(contents)
    return uses


# Destroying it


def questions_before_destruction(service: Filesystem, pools_in_spec: list[str]) -> dict[str, Json]:
    return pool_removal.questions(service, [*pool_removal.deletable(service, pools_in_spec), *_data_pools(service)])


def destroy_filesystem(service: Filesystem, pools_in_spec: list[str]) -> Plan:
    """Deletes the file system, its daemons and its pools. Unless all its data pools are empty, that takes consent."""
    name = service.ref.name
    if _mds_map(service):
        service.require_consent(bound_volumes.in_filesystem(service, name))
    pools = pool_removal.deletable(service, pools_in_spec)
    files = [pool_contents.evidence(service, pool) for pool in _data_pools(service)]
    metadata = [_metadata_evidence(service, pool, files) for pool in pools if _is_metadata_pool(service, pool)]
    pool_deletions = pool_removal.actions(service, pools, known_evidence=metadata)
    if not _mds_map(service):
        return in_turn(_daemon_deletions(service), pool_deletions)

    service.refuse_while_in_use(_dependent_groups(service))
    commands = [
        mon("fs fail", fs_name=name, yes_i_really_mean_it=True),
        mon("fs rm", fs_name=name, yes_i_really_mean_it=True),
    ]
    deletion = service.ceph_action("delete", f"the file system {name}", commands)
    evidence = Target.as_good_as(f"the file system {name}", files)
    return in_turn([Destroy.of(deletion, [evidence], service.consent)], _daemon_deletions(service), pool_deletions)


def _metadata_evidence(service: Filesystem, pool: str, files: list[Target]) -> Target:
    """A metadata pool is never without objects, so it counts as empty if the data pools that it describes are."""
    if not files:  # a deletion that was cut short has dropped the data pools already
        return Target.empty(f"the pool {pool}", service.report.read_at)
    return Target.as_good_as(f"the pool {pool}", files)


def _data_pools(service: Filesystem) -> list[str]:
    """All its data pools, also those that somebody else has added. Those stay, but their files would be lost."""
    return [pool for pool in service.report.pools if _is_data_pool(service, pool)]


def _is_data_pool(service: Filesystem, pool: str) -> bool:
    pool_id = service.report.pools[pool]["pool"]
    return pool_id in _mds_map(service).get("data_pools", ()) or _is_tagged(service, pool, "data")


def _is_metadata_pool(service: Filesystem, pool: str) -> bool:
    if _is_data_pool(service, pool):
        return False
    pool_id = service.report.pools[pool]["pool"]
    return pool_id == _mds_map(service).get("metadata_pool") or _is_tagged(service, pool, "metadata")


def _is_tagged(service: Filesystem, pool: str, role: str) -> bool:
    """Whether Ceph has tagged the pool as this file system's `data` or `metadata`. The tag outlives the file system."""
    tagged_for = dig(service.report.pools[pool], "application_metadata", "cephfs", role)
    return bool(tagged_for == service.ref.name)


# Either way


def _mds_map(service: Filesystem) -> Json:
    """The file system's MDS map. It is empty if Ceph has no such file system."""
    return service.report.filesystems.get(service.ref.name, {})


def _daemon_deletions(service: Filesystem) -> list[Action]:
    return [Delete.of(body) for body in mds_objects.existing(service.cluster, service.ref.name)]


def _dependent_groups(service: Filesystem) -> list[Target]:
    """The CephFilesystemSubVolumeGroups in this file system that are not being deleted."""
    dependants = []
    for ref, record in service.cluster.dependants.items():
        is_live_group = ref.kind == names.SUBVOLUME_GROUP and not record.deleting
        if is_live_group and subvolume_group.filesystem_of(record) == service.ref.name:
            dependants.append(Target(str(ref), f"the {ref.kind} {ref.name} depends on it"))
    return dependants

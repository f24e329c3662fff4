"""CephFilesystemSubVolumeGroup: a folder of a file system in which CSI keeps volumes, and its clusterID."""

from __future__ import annotations

from dataclasses import asdict, replace
from typing import Any

from ..._core.errors import Refusal
from ..._core.objects import Json, present
from ..._engine.plan import Action, Plan, in_turn
from ..._engine.safety.destruction import Destroy, Target
from ..._kube.live import Live
from ..._kube.quantities import quantity
from .. import names
from ..csi import feeding
from ..csi.cluster_ids import groups_by_cluster_id
from ..model.admin import ENOENT, ESHUTDOWN, Reply, mgr, mon
from ..record.service import GroupAddress, ServiceRecord
from ..spec.services.filesystem import SubVolumeGroupSpec, cluster_ids_of
from . import bound_volumes
from .kind import ServiceKind
from .service import Service

Group = Service[SubVolumeGroupSpec]


class SubVolumeGroup(ServiceKind[SubVolumeGroupSpec]):
    name = names.SUBVOLUME_GROUP
    declaration = SubVolumeGroupSpec

    def read(self, service: Group, live: Live) -> Json:
        return {"csi": feeding.read(service.cluster, live, changing={service.ref: service.given_spec})}

    def read_before_deletion(self, service: Group, live: Live) -> Json:
        return bound_volumes.read(live)

    def questions(self, service: Group, removing: bool) -> dict[str, Json]:
        if not service.report.is_served(service.spec.filesystem_name):
            return {}
        questions = {"info": _command(service, "fs subvolumegroup info")}
        if removing:
            questions["subvolumes"] = _command(service, "fs subvolume ls")
        return questions

    def plan(self, service: Group) -> Plan:
        info = service.answer("info") or _foreseen_info(service)
        service.refuse_foreign(_title(service), exists=bool(info) and not _is_default(service))
        _refuse_moving(service, info)
        _refuse_taken_cluster_id(service)

        if info:
            group_changes = [*_quota_changes(service, info, _quota_bytes(service)), *_layout_changes(service)]
        else:
            group_changes = [_creation(service)]
        pinning_changes = _pinning_changes(service, is_new=not info)
        client_profile = Plan(
            actions=feeding.changes(service.cluster, service.extras["csi"], {service.ref: service.given_spec}),
            details={"clusterID": _cluster_ids(service)[0]},
        )
        return in_turn(
            _wait_for_filesystem(service),
            service.accept(group=_address(service)),
            [*group_changes, *pinning_changes],
            client_profile,
        )

    def removal(self, service: Group) -> Plan:
        has_filesystem = service.spec.filesystem_name in service.report.filesystems
        waiting = _wait_for_filesystem(service) if has_filesystem else Plan()
        unlisting = feeding.changes(service.cluster, service.extras["csi"], {service.ref: None}, _cluster_ids(service))
        return in_turn(waiting, _deletion(service), unlisting)

    def refuse_what_can_never_be(self, service: Group) -> None:
        # The pinning is stored once the group has been made, in the data pool that was accepted.
        data_pool = service.record.spec.get("dataPoolName") if service.record.pinning else None
        _refuse_moving(service, {"data_pool": data_pool} if data_pool else None)


def filesystem_of(record: ServiceRecord) -> str | None:
    """The file system that a group's accepted spec names."""
    return record.spec.get("filesystemName")


def evidence(filesystem: str, group: str, listing: Reply | None) -> Target:
    """Whether a group was seen empty, going by the reply to `fs subvolume ls`."""
    name = f"the subvolume group {group} of {filesystem}"
    if not listing or listing.code:
        return Target.unread(name)
    if subvolumes := listing.json():
        return Target(name, f"{name} holds {len(subvolumes)} subvolumes")
    return Target.empty(name, listing.read_at)


def _address(service: Group) -> GroupAddress:
    return GroupAddress(vol_name=service.spec.filesystem_name, group_name=service.spec.name or service.ref.name)


def _title(service: Group) -> str:
    return f"the subvolume group {_address(service).group_name}"


def _cluster_ids(service: Group) -> list[str]:
    return cluster_ids_of(service.ref, service.given_spec)


def _is_default(service: Group) -> bool:
    """Whether this is the group that comes with the file system. The resource then only gives it its settings."""
    return _address(service).group_name == names.DEFAULT_GROUP


def _is_yet_to_be_set_up(service: Group) -> bool:
    """Whether it is the default group, and has not had this resource's settings. The pinning is the last of them."""
    return _is_default(service) and not service.record.pinning


def _foreseen_info(service: Group) -> Json | None:
    """In check mode, the default group as a file system that does not exist yet will make it."""
    if _is_default(service) and service.spec.filesystem_name not in service.report.filesystems:
        return {"bytes_quota": "infinite", "data_pool": service.spec.data_pool_name}
    return None


def _command(service: Group, prefix: str, **arguments: Any) -> Json:
    """A command of the manager about this group."""
    return mgr(prefix, **asdict(_address(service)), **arguments)


def _refuse_moving(service: Group, info: Json | None) -> None:
    recorded = service.record.group
    has_moved = recorded is not None and recorded != _address(service)
    has_another_pool = info and service.spec.data_pool_name not in ("", info["data_pool"])
    if has_moved or (has_another_pool and not _is_yet_to_be_set_up(service)):
        raise Refusal("a group's name, file system and data pool cannot change; add another group")


def _refuse_taken_cluster_id(service: Group) -> None:
    """The driver would look for the other group's volumes in this one."""
    taken = groups_by_cluster_id(service.cluster, {service.ref: None})
    had_before = cluster_ids_of(service.ref, service.record.spec) if service.record.spec else []
    for cluster_id in (taken.keys() & _cluster_ids(service)) - set(had_before):
        other_group = taken[cluster_id] or names.DEFAULT_GROUP
        if other_group != _address(service).group_name:
            raise Refusal(f"the clusterID {cluster_id} leads to the subvolume group {other_group}; choose another")


def _wait_for_filesystem(service: Group) -> Plan:
    """An empty plan once the manager can work in the file system. Until then, what that takes."""
    filesystem = service.spec.filesystem_name
    mds_map = service.report.filesystems.get(filesystem)
    if not mds_map:
        return Plan(waiting_for=f"the file system {filesystem}, which Ceph does not have", blocked=True)

    if not mds_map["max_mds"]:
        return Plan(
            later=[eviction_restart(service, filesystem, is_foreseen=True)],
            waiting_for=f"the file system {filesystem}, which is stopped",
            blocked=True,
            unverified=f"whether the manager can still reach the file system {filesystem}",
        )

    reply = service.answers.get("info")
    if reply and reply.code == ESHUTDOWN:
        return Plan(actions=[eviction_restart(service, filesystem)])
    if reply and reply.code in (0, ENOENT):
        return Plan()
    waiting_for_report = f"the file system {filesystem} to answer"
    return Plan(waiting_for=waiting_for_report, cannot_plan_without=waiting_for_report if service.record.exists else "")


def eviction_restart(service: Service[Any], filesystem: str, is_foreseen: bool = False) -> Action:
    """Restarts the active manager. Once evicted, it would keep its dead session for as long as anyone asks."""
    restart = service.ceph_action("restart", "the active manager", [mon("mgr fail")])
    eviction = f"the file system {filesystem} has evicted it"
    return replace(restart, only_if=eviction) if is_foreseen else replace(restart, reason=eviction)


def _quota_bytes(service: Group) -> int:
    """The wanted quota, or 0 for none."""
    return int(quantity(service.spec.quota) or 0)


def _creation(service: Group) -> Action:
    options = present({"size": _quota_bytes(service), "pool_layout": service.spec.data_pool_name})
    return service.ceph_action("create", _title(service), [_command(service, "fs subvolumegroup create", **options)])


def _layout_changes(service: Group) -> list[Action]:
    """Gives the default group its data pool. Volumes that it has already stay where they are."""
    if not (service.spec.data_pool_name and _is_yet_to_be_set_up(service)):
        return []
    command = _command(service, "fs subvolumegroup create", pool_layout=service.spec.data_pool_name)
    return [service.ceph_action("set", f"the data pool of {_title(service)}", [command])]


def _quota_changes(service: Group, info: Json, quota: int) -> list[Action]:
    if info["bytes_quota"] == (quota or "infinite"):
        return []
    resize = _command(service, "fs subvolumegroup resize", new_size=str(quota or "inf"))
    return [service.ceph_action("set", f"the quota of {_title(service)}", [resize])]


def _pinning_changes(service: Group, is_new: bool) -> list[Action]:
    """Sets the wanted pin, and turns off one of another type that we set before."""
    wanted = service.spec.pinning.as_json() or {"distributed": 1}
    if not is_new and service.record.pinning == wanted:
        return []
    turned_off = {pin_type: -1 if pin_type == "export" else 0 for pin_type in service.record.pinning}
    commands = [
        _command(service, "fs subvolumegroup pin", pin_type=pin_type, pin_setting=str(value))
        for pin_type, value in (turned_off | wanted).items()
    ]
    return [
        service.ceph_action("set", f"the pinning of {_title(service)}", commands),
        *service.record.remember("its pinning", pinning=wanted),
    ]


def _deletion(service: Group) -> list[Action]:
    """Deletes the group with all its subvolumes. The default group itself stays, for the file system's own classes."""
    info = service.answer("info")
    if not info:
        return []
    address = _address(service)
    cluster_ids = _cluster_ids(service)
    if _is_default(service):
        cluster_ids.append(service.cluster.ref.namespace)
    claims = bound_volumes.in_group(service, address.vol_name, address.group_name, cluster_ids)
    contents = evidence(address.vol_name, address.group_name, service.answers.get("subvolumes"))
    subvolumes = service.answer("subvolumes") or ()
    commands = [_command(service, "fs subvolume rm", sub_name=subvolume["name"]) for subvolume in subvolumes]

    if not _is_default(service):
        deletion = service.ceph_action(
            "delete", _title(service), [*commands, _command(service, "fs subvolumegroup rm")]
        )
        return [Destroy.of(deletion, [*claims, contents], service.consent)]
    no_quota = _quota_changes(service, info, quota=0)
    if contents.is_empty:
        return no_quota
    emptying = service.ceph_action("delete", f"the subvolumes in {_title(service)}", commands)
    return [Destroy.of(emptying, [*claims, contents], service.consent), *no_quota]

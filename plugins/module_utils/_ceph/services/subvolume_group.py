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
from ..csi import connection as csi_connection
from ..model.admin import ENOENT, ESHUTDOWN, Reply, mgr, mon
from ..record.service import GroupAddress, ServiceRecord
from ..spec.services.filesystem import SubVolumeGroupSpec
from .kind import ServiceKind
from .service import Service

Group = Service[SubVolumeGroupSpec]


class SubVolumeGroup(ServiceKind[SubVolumeGroupSpec]):
    name = names.SUBVOLUME_GROUP
    declaration = SubVolumeGroupSpec

    def read(self, service: Group, live: Live) -> Json:
        return {"csi": csi_connection.read_operator_objects(service.cluster, live)}

    def questions(self, service: Group, removing: bool) -> dict[str, Json]:
        if not service.report.is_served(service.spec.filesystem_name):
            return {}
        questions = {"info": _command(service, "fs subvolumegroup info")}
        if removing:
            questions["subvolumes"] = _command(service, "fs subvolume ls")
        return questions

    def plan(self, service: Group) -> Plan:
        info = service.answer("info")
        service.refuse_foreign(_title(service), exists=bool(info))
        _refuse_moving(service, info)

        group_changes = _quota_changes(service, info) if info else [_creation(service)]
        pinning_changes = _pinning_changes(service, is_new=not info)
        client_profile = Plan(
            actions=_csi_changes(service, service.given_spec),
            details={"clusterID": csi_connection.cluster_id(service.ref, service.given_spec)},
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
        deletion = [_deletion(service)] if service.answer("info") else []
        return in_turn(waiting, deletion, _csi_changes(service, None))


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


def _command(service: Group, prefix: str, **arguments: Any) -> Json:
    """A command of the manager about this group."""
    return mgr(prefix, **asdict(_address(service)), **arguments)


def _refuse_moving(service: Group, info: Json | None) -> None:
    recorded = service.record.group
    has_moved = recorded is not None and recorded != _address(service)
    has_another_pool = info and service.spec.data_pool_name not in ("", info["data_pool"])
    if has_moved or has_another_pool:
        raise Refusal("a group's name, file system and data pool cannot change; add another group")


def _wait_for_filesystem(service: Group) -> Plan:
    """An empty plan once the manager can work in the file system. Until then, what that takes."""
    filesystem = service.spec.filesystem_name
    mds_map = service.report.filesystems.get(filesystem)
    if not mds_map:
        return Plan(waiting_for=f"the file system {filesystem}, which Ceph does not have", blocked=True)

    eviction = f"the file system {filesystem} has evicted it"
    if not mds_map["max_mds"]:
        return Plan(
            later=[replace(_manager_restart(service, ""), only_if=eviction)],
            waiting_for=f"the file system {filesystem}, which is stopped",
            blocked=True,
            unverified=f"whether the manager can still reach the file system {filesystem}",
        )

    reply = service.answers.get("info")
    if reply and reply.code == ESHUTDOWN:
        return Plan(actions=[_manager_restart(service, eviction)])
    if reply and reply.code in (0, ENOENT):
        return Plan()
    waiting_for_report = f"the file system {filesystem} to answer"
    return Plan(waiting_for=waiting_for_report, cannot_plan_without=waiting_for_report if service.record.exists else "")


def _manager_restart(service: Group, reason: str) -> Action:
    """Restarts the active manager. Once evicted, it would keep its dead session for as long as anyone asks."""
    return service.ceph_action("restart", "the active manager", [mon("mgr fail")], reason=reason)


def _quota_bytes(service: Group) -> int:
    """The wanted quota, or 0 for none."""
    return int(quantity(service.spec.quota) or 0)


def _creation(service: Group) -> Action:
    options = present({"size": _quota_bytes(service), "pool_layout": service.spec.data_pool_name})
    return service.ceph_action("create", _title(service), [_command(service, "fs subvolumegroup create", **options)])


def _quota_changes(service: Group, info: Json) -> list[Action]:
    quota = _quota_bytes(service)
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


def _csi_changes(service: Group, given_spec: Json | None) -> list[Action]:
    """Tells the CSI drivers of the group or, with no spec, that it is gone."""
    return csi_connection.changes(service.cluster, service.extras["csi"], {service.ref: given_spec})


def _deletion(service: Group) -> Action:
    """Deletes the group with all its subvolumes."""
    subvolumes = service.answer("subvolumes") or ()
    commands = [_command(service, "fs subvolume rm", sub_name=subvolume["name"]) for subvolume in subvolumes]
    commands.append(_command(service, "fs subvolumegroup rm"))
    address = _address(service)
    contents = evidence(address.vol_name, address.group_name, service.answers.get("subvolumes"))
    return Destroy.of(service.ceph_action("delete", _title(service), commands), [contents], service.consent)

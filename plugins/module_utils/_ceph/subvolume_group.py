"""CephFilesystemSubVolumeGroup."""

from __future__ import annotations

from dataclasses import replace

from .._core.errors import Refusal
from .._core.objects import Json, present
from .._engine.destruction import Destroy, Target
from .._engine.plan import Action, Plan, in_turn
from .._kube.live import Live
from .._kube.pod_specs import quantity
from . import csi, names
from .admin import ENOENT, ESHUTDOWN, Reply, Tell, mgr, mon
from .service_step import Service, ServiceKind
from .spec_filesystem import SubVolumeGroupSpec


def contents(filesystem: str, group: str, listing: Reply | None) -> Target:
    name = f"the subvolume group {group} of {filesystem}"
    if not listing or listing.code:
        return Target.unread(name)
    if subvolumes := listing.json():
        return Target(name, f"{name} holds {len(subvolumes)} subvolumes")
    return Target.empty(name, listing.read_at)


class SubVolumeGroup(ServiceKind[SubVolumeGroupSpec]):
    name = names.SUBVOLUME_GROUP
    declaration = SubVolumeGroupSpec

    def read(self, service: Service[SubVolumeGroupSpec], live: Live) -> Json:
        return {"csi": csi.observe_objects(service.cluster, live)}

    def questions(self, service: Service[SubVolumeGroupSpec], removing: bool) -> dict[str, Json]:
        if not service.report.is_served(service.spec.filesystem_name):
            return {}
        questions = {"info": mgr("fs subvolumegroup info", **_address(service))}
        return questions | ({"subvolumes": mgr("fs subvolume ls", **_address(service))} if removing else {})

    def plan(self, service: Service[SubVolumeGroupSpec]) -> Plan:
        spec, address, admin, info = service.spec, _address(service), service.cluster.admin, service.answer("info")
        target = f"the subvolume group {address['group_name']}"
        service.refuse_foreign(target, bool(info))
        if service.record.get("group", address) != address or (
            info and spec.data_pool_name not in ("", info["data_pool"])
        ):
            raise Refusal("a group's name, file system and data pool cannot change; add another group")
        size, pinning = int(quantity(spec.quota) or 0), spec.pinning.as_json() or {"distributed": 1}
        actions: list[Action] = []
        if not info:
            options = present({"size": size, "pool_layout": spec.data_pool_name})
            actions.append(Tell("create", target, "", admin, [mgr("fs subvolumegroup create", **address, **options)]))
        elif info["bytes_quota"] != (size or "infinite"):
            actions.append(
                Tell(
                    "set",
                    f"the quota of {target}",
                    "",
                    admin,
                    [mgr("fs subvolumegroup resize", **address, new_size=str(size or "inf"))],
                )
            )
        if not info or service.record.get("pinning") != pinning:
            undone = {kind: -1 if kind == "export" else 0 for kind in service.record.get("pinning", {})}
            pins = [
                mgr("fs subvolumegroup pin", **address, pin_type=kind, pin_setting=str(value))
                for kind, value in (undone | pinning).items()
            ]
            actions += [
                Tell("set", f"the pinning of {target}", "", admin, pins),
                *service.record.remember("its pinning", pinning=pinning),
            ]
        details = {"clusterID": csi.cluster_id(service.ref, service.given_spec)}
        profile = Plan(
            actions=csi.connection(service.cluster, service.extras["csi"], {service.ref: service.given_spec}),
            details=details,
        )
        return in_turn(_readiness(service), service.accept(group=address), actions, profile)

    def removal(self, service: Service[SubVolumeGroupSpec]) -> Plan:
        address, filesystem = _address(service), service.spec.filesystem_name
        has_filesystem = filesystem in service.report.filesystems
        return in_turn(
            _readiness(service) if has_filesystem else [],
            [_deletion(service, address)] if service.answer("info") else [],
            csi.connection(service.cluster, service.extras["csi"], {service.ref: None}),
        )


def _deletion(service: Service[SubVolumeGroupSpec], address: Json) -> Action:
    subvolumes = [each["name"] for each in service.answer("subvolumes") or ()]
    commands = [
        *(mgr("fs subvolume rm", **address, sub_name=name) for name in subvolumes),
        mgr("fs subvolumegroup rm", **address),
    ]
    deletion = Tell("delete", f"the subvolume group {address['group_name']}", "", service.cluster.admin, commands)
    evidence = contents(address["vol_name"], address["group_name"], service.answers.get("subvolumes"))
    return Destroy.of(deletion, [evidence], service.consent)


def _address(service: Service[SubVolumeGroupSpec]) -> Json:
    return {"vol_name": service.spec.filesystem_name, "group_name": service.spec.name or service.ref.name}


def _new_manager(service: Service[SubVolumeGroupSpec], why: str) -> Action:
    """An evicted one would keep its dead session for as long as anyone asks."""
    return Tell("restart", "the active manager", why, service.cluster.admin, [mon("mgr fail")])


def _readiness(service: Service[SubVolumeGroupSpec]) -> Plan:
    filesystem, reply = service.spec.filesystem_name, service.answers.get("info")
    if not (mds_map := service.report.filesystems.get(filesystem)):
        return Plan(waiting_for=f"the file system {filesystem}, which Ceph does not have", blocked=True)
    eviction = f"the file system {filesystem} has evicted it"
    if not mds_map["max_mds"]:
        return Plan(
            later=[replace(_new_manager(service, ""), only_if=eviction)],
            waiting_for=f"the file system {filesystem}, which is stopped",
            blocked=True,
            unverified=f"whether the manager can still reach the file system {filesystem}",
        )
    if reply and reply.code == ESHUTDOWN:
        return Plan(actions=[_new_manager(service, eviction)])
    if reply and reply.code in (0, ENOENT):
        return Plan()
    silence = f"the file system {filesystem} to answer"
    return Plan(waiting_for=silence, blind=silence if service.record.values else "")

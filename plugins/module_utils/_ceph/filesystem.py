"""CephFilesystem and CephFilesystemSubVolumeGroup."""

from __future__ import annotations

from .._core.errors import Refusal
from .._core.objects import Json, present
from .._engine.actions import Delete
from .._engine.plan import Action, Plan, in_turn
from .._kube.live import Live
from .._kube.pod_specs import quantity
from . import csi, mds, names, pools
from .admin import ENOENT, ESHUTDOWN, Tell, mgr, mon
from .service_step import Service, ServiceKind
from .spec_filesystem import FilesystemSpec, SubVolumeGroupSpec
from .spec_pools import NamedPool


def _pools(service: Service[FilesystemSpec]) -> list[pools.WantedPool]:
    spec = service.spec

    def wanted(pool: NamedPool, fallback: str) -> pools.WantedPool:
        name = pool.name if pool.name and spec.preserve_pool_names else f"{service.ref.name}-{pool.name or fallback}"
        return pools.WantedPool(name, pool, "cephfs")

    return [
        wanted(spec.metadata_pool, "metadata"),
        *(wanted(pool, f"data{index}") for index, pool in enumerate(spec.data_pools)),
    ]


class Filesystem(ServiceKind[FilesystemSpec]):
    name = names.FILESYSTEM
    declaration = FilesystemSpec

    def questions(self, service: Service[FilesystemSpec], removing: bool) -> dict[str, Json]:
        name, (metadata, *data) = service.ref.name, (pool.name for pool in _pools(service))
        if removing:
            listed = [] if self.keeps_record(service) or service.confirmed else data
        else:
            listed = [] if name in service.report.filesystems else [metadata]
        listings = {pool: pools.first_objects(pool) for pool in listed if pool in service.report.pools}
        return listings | ({} if removing else mds.questions(service.cluster, name, service.spec.metadata_server))

    def plan(self, service: Service[FilesystemSpec]) -> Plan:
        name, wanted = service.ref.name, _pools(service)
        service.refuse_foreign(f"the file system {name}", name in service.report.filesystems)
        if len({pool.name for pool in wanted}) < len(wanted):
            raise Refusal("two of its pools get the same name; one with no name is called metadata or data<index>")
        layout = _layout(service, [pool.name for pool in wanted])
        daemons = mds.plan(service.cluster, name, service.spec.metadata_server, service.answers)
        return in_turn(pools.plan_pools(service, wanted), layout, daemons, csi.users(service.cluster, "cephfs"))

    def keeps_record(self, service: Service[FilesystemSpec]) -> bool:
        return service.spec.preserve_filesystem_on_delete or service.spec.preserve_pools_on_delete

    def removal(self, service: Service[FilesystemSpec]) -> Plan:
        name, admin = service.ref.name, service.cluster.admin
        mds_map = service.report.filesystems.get(name, {})
        daemons = [Delete.of(body) for body in mds.objects_of(service.cluster, name)]
        if self.keeps_record(service):
            down = [
                Tell(
                    "stop",
                    f"the file system {name}",
                    "its data stays",
                    admin,
                    [mon("fs set", fs_name=name, var="down", val="true")],
                )
            ]
            flushing = Plan(waiting_for="its ranks to flush their journals" if mds_map.get("up") and daemons else "")
            return in_turn(down if mds_map.get("max_mds") else [], flushing, daemons)
        for pool, listing in service.answers.items():
            service.refuse_unconfirmed(pools.contents(pool, listing))
        commands = [mon(prefix, fs_name=name, yes_i_really_mean_it=True) for prefix in ("fs fail", "fs rm")]
        gone = [Tell("delete", f"the file system {name}", "", admin, commands)] if mds_map else []
        return in_turn(gone, daemons, pools.removals(service))


def _layout(service: Service[FilesystemSpec], wanted: list[str]) -> list[Action]:
    name, admin, (metadata, first, *others) = service.ref.name, service.cluster.admin, wanted
    by_id = {pool["pool"]: pool_name for pool_name, pool in service.report.pools.items()}
    actions: list[Action] = []
    if mds_map := service.report.filesystems.get(name):
        attached = [by_id[pool_id] for pool_id in mds_map["data_pools"]]
        ours = [pool for pool in attached if pool in service.record.get("pools", {})]
        if (by_id[mds_map["metadata_pool"]], attached[0]) != (metadata, first) or not set(ours) <= set(wanted):
            raise Refusal(
                f"its files are in the pools {by_id[mds_map['metadata_pool']]}, {', '.join(attached)}, "
                "which cannot be renamed or removed; list them as before, and add new ones after them"
            )
        others = [pool for pool in others if pool not in attached]
        if not mds_map["max_mds"]:
            actions.append(
                Tell(
                    "start",
                    f"the file system {name}",
                    "",
                    admin,
                    [mon("fs set", fs_name=name, var="down", val="false")],
                )
            )
    else:
        listing = service.answers.get(metadata)
        if listing and not listing.code and listing.json():
            raise Refusal(
                f"the pool {metadata} holds a file system's metadata, and a new one would bury its files. "
                "See 'ceph fs new --recover'"
            )
        actions.append(
            Tell(
                "create",
                f"the file system {name}",
                "",
                admin,
                [mon("fs new", fs_name=name, metadata=metadata, data=first)],
            )
        )
    return actions + [
        Tell(
            "add", f"the pool {pool} to the file system", "", admin, [mon("fs add_data_pool", fs_name=name, pool=pool)]
        )
        for pool in others
    ]


class SubVolumeGroup(ServiceKind[SubVolumeGroupSpec]):
    name = names.SUBVOLUME_GROUP
    declaration = SubVolumeGroupSpec

    def read(self, service: Service[SubVolumeGroupSpec], live: Live) -> Json:
        return {"csi": csi.observe_objects(service.cluster, live)}

    def questions(self, service: Service[SubVolumeGroupSpec], removing: bool) -> dict[str, Json]:
        if not _is_served(service):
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
        address, subvolumes = _address(service), [each["name"] for each in service.answer("subvolumes") or ()]
        service.refuse_unconfirmed(f"it holds {len(subvolumes)} subvolumes" if subvolumes else "")
        commands = [
            *(mgr("fs subvolume rm", **address, sub_name=name) for name in subvolumes),
            mgr("fs subvolumegroup rm", **address),
        ]
        gone = [Tell("delete", f"the subvolume group {address['group_name']}", "", service.cluster.admin, commands)]
        has_filesystem = service.spec.filesystem_name in service.report.filesystems
        return in_turn(
            _readiness(service) if has_filesystem else [],
            gone if service.answer("info") else [],
            csi.connection(service.cluster, service.extras["csi"], {service.ref: None}),
        )


def _address(service: Service[SubVolumeGroupSpec]) -> Json:
    return {"vol_name": service.spec.filesystem_name, "group_name": service.spec.name or service.ref.name}


def _is_served(service: Service[SubVolumeGroupSpec]) -> bool:
    daemons = service.report.filesystems.get(service.spec.filesystem_name, {}).get("info", {})
    return any(each["state"] == "up:active" for each in daemons.values())


def _readiness(service: Service[SubVolumeGroupSpec]) -> Plan:
    filesystem, reply = service.spec.filesystem_name, service.answers.get("info")
    if not service.report.filesystems.get(filesystem, {}).get("max_mds"):
        return Plan(waiting_for=f"the file system {filesystem}, which Ceph does not have", blocked=True)
    if reply and reply.code == ESHUTDOWN:  # it would keep the dead session for as long as anyone asks
        why = f"the file system {filesystem} has evicted it"
        return Plan(actions=[Tell("restart", "the active manager", why, service.cluster.admin, [mon("mgr fail")])])
    return Plan(waiting_for="" if reply and reply.code in (0, ENOENT) else f"the file system {filesystem} to answer")

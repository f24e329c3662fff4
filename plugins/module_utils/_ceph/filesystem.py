"""CephFilesystem."""

from __future__ import annotations

from .._core.errors import NotNow, Refusal
from .._core.objects import Json
from .._engine.plan import Action, Plan, in_turn
from .._kube.live import Live
from . import csi, filesystem_removal, mds, names, pool_contents, pools, rolling
from .admin import Tell, mon
from .service_step import Service, ServiceKind
from .spec_filesystem import FilesystemSpec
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
    preserving_fields = ("preserveFilesystemOnDelete", "preservePoolsOnDelete")
    daemon_label = mds.LABEL

    def read(self, service: Service[FilesystemSpec], live: Live) -> Json:
        return {"stopping": mds.stopping_pods(service.cluster, live)}

    def questions(self, service: Service[FilesystemSpec], removing: bool) -> dict[str, Json]:
        name, wanted = service.ref.name, _pools(service)
        if removing:
            return filesystem_removal.questions(service, _names(service), self.keeps_record(service))
        is_new_on_old_pool = name not in service.report.filesystems and wanted[0].name in service.report.pools
        return {
            **pool_contents.questions([wanted[0].name] if is_new_on_old_pool else []),
            **pools.questions(service, wanted),
            **mds.questions(service.cluster, name, service.spec.metadata_server),
        }

    def further_questions(self, service: Service[FilesystemSpec], removing: bool) -> dict[str, Json]:
        return filesystem_removal.questions_on_groups(service)

    def plan(self, service: Service[FilesystemSpec]) -> Plan:
        name, wanted = service.ref.name, _pools(service)
        service.refuse_foreign(f"the file system {name}", name in service.report.filesystems)
        if len({pool.name for pool in wanted}) < len(wanted):
            raise Refusal("two of its pools get the same name; one with no name is called metadata or data<index>")
        layout = _layout(service, [pool.name for pool in wanted])
        daemons = mds.plan(service.cluster, name, service.spec.metadata_server, service.answers)
        storage, drivers = pools.plan_pools(service, wanted), csi.users(service.cluster, "cephfs")
        return in_turn(storage, _departures(service), layout, daemons, drivers)

    def keeps_record(self, service: Service[FilesystemSpec]) -> bool:
        return service.spec.preserve_filesystem_on_delete or service.spec.preserve_pools_on_delete

    def removal(self, service: Service[FilesystemSpec]) -> Plan:
        if self.keeps_record(service):
            return filesystem_removal.stopping(service)
        return filesystem_removal.destruction(service, _names(service))


def _departures(service: Service[FilesystemSpec]) -> Plan:
    """A rank that Ceph hands to a daemon on its way out never starts, and the next daemon finds it damaged."""
    if service.report.filesystems.get(service.ref.name, {}).get("max_mds"):
        return Plan()
    stopping = sorted(service.extras.get("stopping", ()))
    # With no other daemon's beacon to compare with, Ceph never drops a silent standby by itself.
    clearing = [
        Tell("clear", f"mds.{name} from the map", "", service.cluster.admin, [mon("mds fail", role_or_gid=name)])
        for name in mds.departed(service.cluster)
    ]
    return in_turn(Plan(waiting_for=f"{rolling.listed('mds', stopping)} to be gone" if stopping else ""), clearing)


def _names(service: Service[FilesystemSpec]) -> list[str]:
    return [pool.name for pool in _pools(service)]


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
        _refuse_burying(service, metadata)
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


def _refuse_burying(service: Service[FilesystemSpec], metadata: str) -> None:
    if not (listing := service.answers.get(f"objects in {metadata}")):
        return
    if listing.code:
        raise NotNow(f"the pool {metadata} to answer, since it may hold a file system's metadata")
    if listing.json():
        raise Refusal(
            f"the pool {metadata} holds a file system's metadata, and a new one would bury its files. "
            "See 'ceph fs new --recover'"
        )

"""CephFilesystem: its pools, the file system over them, and its metadata servers."""

from __future__ import annotations

from ...._core.errors import NotNow, Refusal
from ...._core.objects import Json
from ...._engine.plan import Action, Plan, in_turn
from ...._kube.live import Live
from ... import names
from ...csi import users as csi_users
from ...model.admin import mon
from ...spec.services.filesystem import FilesystemSpec
from ...spec.services.pools import NamedPool
from .. import bound_volumes
from ..kind import ServiceKind
from ..pools import contents as pool_contents
from ..pools import planning as pool_planning
from ..pools.edits import pools_that_were_made, refuse_impossible_edits
from ..pools.wanted import WantedPool
from ..service import Service
from . import default_group, mds, mds_objects
from . import removal as filesystem_removal


class Filesystem(ServiceKind[FilesystemSpec]):
    name = names.FILESYSTEM
    declaration = FilesystemSpec
    preserving_fields = ("preserveFilesystemOnDelete", "preservePoolsOnDelete")
    daemon_label = mds_objects.LABEL

    def read(self, service: Service[FilesystemSpec], live: Live) -> Json:
        return {"stopping": mds_objects.read_stopping_daemons(service.cluster, live)}

    def read_before_deletion(self, service: Service[FilesystemSpec], live: Live) -> Json:
        return bound_volumes.read(live)

    def questions(self, service: Service[FilesystemSpec], removing: bool) -> dict[str, Json]:
        if removing and self.keeps_record(service):
            return filesystem_removal.questions_before_stopping(service)
        if removing:
            return filesystem_removal.questions_before_destruction(service, pool_names(service))

        name = service.ref.name
        metadata_pool = pool_names(service)[0]
        questions: dict[str, Json] = {}
        if name not in service.report.filesystems and metadata_pool in service.report.pools:
            questions |= pool_contents.questions([metadata_pool])
        questions |= pool_planning.questions(service, _pools(service))
        questions |= default_group.questions(service)
        questions |= mds.questions(service.cluster, name, service.spec.metadata_server)
        return questions

    def further_questions(self, service: Service[FilesystemSpec], removing: bool) -> dict[str, Json]:
        return filesystem_removal.questions_on_groups(service)

    def plan(self, service: Service[FilesystemSpec]) -> Plan:
        name = service.ref.name
        service.refuse_foreign(f"the file system {name}", exists=name in service.report.filesystems)
        _refuse_pools_of_one_name(service)

        filesystem = _filesystem_changes(service)
        daemons = mds.plan(service.cluster, name, service.spec.metadata_server, service.answers)
        pools = pool_planning.plan(service, _pools(service))
        csi_keys = csi_users.create_missing(service.cluster, "cephfs")
        return in_turn(pools, _clear_old_daemons(service), filesystem, daemons, csi_keys, default_group.plan(service))

    def removal(self, service: Service[FilesystemSpec]) -> Plan:
        if self.keeps_record(service):
            return filesystem_removal.stopping(service)
        return filesystem_removal.destroy_filesystem(service, pool_names(service))

    def keeps_record(self, service: Service[FilesystemSpec]) -> bool:
        return service.spec.preserve_filesystem_on_delete or service.spec.preserve_pools_on_delete

    def refuse_what_can_never_be(self, service: Service[FilesystemSpec]) -> None:
        _refuse_pools_of_one_name(service)
        refuse_impossible_edits(service, _pools)
        made = [pool.name for pool in pools_that_were_made(service, _pools)]
        # The default group shows that the file system itself was made.
        if service.record.has_default_group and made and made[:2] == pool_names(service.as_accepted())[:2]:
            _refuse_other_pools(service, made[0], made[1:])


def _pools(service: Service[FilesystemSpec]) -> list[WantedPool]:
    """The metadata pool, and then the data pools."""
    pools = [_pool(service, service.spec.metadata_pool, "metadata")]
    for index, data_pool in enumerate(service.spec.data_pools):
        pools.append(_pool(service, data_pool, f"data{index}"))
    return pools


def _pool(service: Service[FilesystemSpec], spec: NamedPool, default_name: str) -> WantedPool:
    if spec.name and service.spec.preserve_pool_names:
        return WantedPool(spec.name, spec, "cephfs")
    return WantedPool(f"{service.ref.name}-{spec.name or default_name}", spec, "cephfs")


def pool_names(service: Service[FilesystemSpec]) -> list[str]:
    return [pool.name for pool in _pools(service)]


def _refuse_pools_of_one_name(service: Service[FilesystemSpec]) -> None:
    wanted = pool_names(service)
    if len(set(wanted)) < len(wanted):
        raise Refusal("two of its pools get the same name; one with no name is called metadata or data<index>")


def _clear_old_daemons(service: Service[FilesystemSpec]) -> Plan:
    """Before a file system is created or started, gets the daemons that are on their way out off Ceph's map.

    A rank that Ceph hands to such a daemon never starts, and the next daemon finds it damaged.
    """
    is_running = service.report.filesystems.get(service.ref.name, {}).get("max_mds")
    if is_running:
        return Plan()
    stopping = sorted(service.extras.get("stopping", ()))
    waiting_for = f"{names.list_daemons('mds', stopping)} to be gone" if stopping else ""
    # With no other daemon's beacon to compare with, Ceph never drops a silent standby by itself.
    clearing = [
        service.ceph_action("clear", f"mds.{name} from the map", [mon("mds fail", role_or_gid=name)])
        for name in mds.departed_standbys(service.cluster)
    ]
    return in_turn(Plan(waiting_for=waiting_for), clearing)


def _filesystem_changes(service: Service[FilesystemSpec]) -> list[Action]:
    """Creates the file system, or starts it if it is stopped, and adds the data pools that it lacks."""
    name = service.ref.name
    metadata_pool, first_data_pool, *more_data_pools = pool_names(service)
    mds_map = service.report.filesystems.get(name)
    if not mds_map:
        _refuse_used_metadata_pool(service, metadata_pool)
        command = mon("fs new", fs_name=name, metadata=metadata_pool, data=first_data_pool)
        creation = service.ceph_action("create", f"the file system {name}", [command])
        return [creation, *_add_data_pools(service, more_data_pools)]

    pool_by_id = {pool["pool"]: pool_name for pool_name, pool in service.report.pools.items()}
    live_data_pools = [pool_by_id[pool_id] for pool_id in mds_map["data_pools"]]
    _refuse_other_pools(service, pool_by_id[mds_map["metadata_pool"]], live_data_pools)

    actions = []
    if not mds_map["max_mds"]:
        command = mon("fs set", fs_name=name, var="down", val="false")
        actions.append(service.ceph_action("start", f"the file system {name}", [command]))
    missing = [pool for pool in more_data_pools if pool not in live_data_pools]
    return [*actions, *_add_data_pools(service, missing)]


def _add_data_pools(service: Service[FilesystemSpec], pools: list[str]) -> list[Action]:
    actions = []
    for pool in pools:
        command = mon("fs add_data_pool", fs_name=service.ref.name, pool=pool)
        actions.append(service.ceph_action("add", f"the pool {pool} to the file system", [command]))
    return actions


def _refuse_other_pools(service: Service[FilesystemSpec], live_metadata_pool: str, live_data_pools: list[str]) -> None:
    """Refuses a spec with another metadata pool or first data pool, or without a data pool that we have added."""
    wanted = pool_names(service)
    starts_alike = wanted[:2] == [live_metadata_pool, live_data_pools[0]]
    dropped = [pool for pool in live_data_pools if pool in service.record.pools and pool not in wanted]
    if dropped or not starts_alike:
        raise Refusal(
            f"its files are in the pools {live_metadata_pool}, {', '.join(live_data_pools)}, "
            "which cannot be renamed or removed; list them as before, and add new ones after them"
        )


def _refuse_used_metadata_pool(service: Service[FilesystemSpec], pool: str) -> None:
    """Refuses to create a file system over a metadata pool that exists and is not seen empty."""
    listing = pool_contents.listing_of(service, pool)
    if not listing:
        return
    if listing.code:
        raise NotNow(f"the pool {pool} to answer, since it may hold a file system's metadata")
    if listing.json():
        raise Refusal(
            f"the pool {pool} holds a file system's metadata, and a new one would bury its files. "
            "If the monitors' stores were lost, run ceph_recover. Else see 'ceph fs new --recover'"
        )

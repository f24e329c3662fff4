"""Putting a file system back on Ceph's map, which a rebuilt store has lost. Its files are still in its pools."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from ...._core.errors import InvalidInput, NotNow, Refusal
from ...._core.objects import Json
from ...._engine.context import Context
from ...._engine.plan import Action
from ... import names
from ...model.admin import Reply, mon, tool
from ...model.report import Report
from ...services.filesystem.step import pool_names
from ...services.service import Service
from ...spec.services.filesystem import FilesystemSpec

Filesystem = Service[FilesystemSpec]
OPTIONS = {"fscids": {"type": "dict", "default": {}}}
_QUESTION = "second rank"
# Each rank has a table of the inode numbers that it may give out.
_TABLE_OF_THE_SECOND_RANK = "mds1_inotable"


@dataclass(frozen=True)
class KnownIds:
    """Where an old fscid can be learnt, by the file system's name. The first that has it wins."""

    given: Mapping[str, int] = field(default_factory=dict)
    in_volumes: Mapping[str, int] = field(default_factory=dict)
    in_an_old_store: Mapping[str, int] = field(default_factory=dict)

    @property
    def by_name(self) -> dict[str, int]:
        return {**self.in_an_old_store, **self.in_volumes, **self.given}


def given_ids(context: Context) -> dict[str, int]:
    """The option `fscids`. With a misspelt name the id would be guessed, and a file system keeps its id for good."""
    given = context.params["fscids"]
    if not all(str(fscid).isdecimal() and int(fscid) for fscid in given.values()):
        raise InvalidInput("fscids: give each file system's name with its id, which is 1 or more")
    ids = {str(name): int(fscid) for name, fscid in given.items()}
    if len(set(ids.values())) < len(ids):
        raise InvalidInput("fscids: two file systems cannot have the same id")
    if unknown := sorted(ids.keys() - {ref.name for ref in context.manifests.refs(names.FILESYSTEM)}):
        raise InvalidInput(f"fscids: the manifests have no CephFilesystem {', '.join(unknown)}")
    return ids


def _tagged(report: Report, role: str) -> dict[str, str]:
    """The file system of each pool whose tag gives it this role, oldest pool first."""
    pools = sorted(report.pools.values(), key=lambda pool: pool["pool"])
    tags = {pool["pool_name"]: pool.get("application_metadata", {}).get("cephfs", {}) for pool in pools}
    return {pool: tag[role] for pool, tag in tags.items() if role in tag}


def off_the_map(report: Report) -> list[str]:
    """The file systems that only their pools tell of."""
    return [name for name in _tagged(report, "metadata").values() if name not in report.filesystems]


def questions(service: Filesystem) -> dict[str, Json]:
    if service.ref.name not in off_the_map(service.report):
        return {}
    return {_QUESTION: tool("rados", "stat", _TABLE_OF_THE_SECOND_RANK, f"--pool={pool_names(service)[0]}")}


def recreation(service: Filesystem, known: KnownIds) -> list[Action]:
    """Its rank counts as failed and not as new, so the next metadata server reads what is there."""
    name = service.ref.name
    if name not in off_the_map(service.report):
        return []
    metadata_pool, data_pool, *_others = pool_names(service)
    _refuse_other_pools(service, metadata_pool, data_pool)
    _refuse_several_ranks(name, service.answers.get(_QUESTION))
    fscid, origin = _fscid(name, service.report, known)
    pools = {"metadata": metadata_pool, "data": data_pool}
    command = mon("fs new", fs_name=name, **pools, fscid=fscid, force=True, recover=True)
    reason = f"over its old pools, with the id {fscid}, {origin}"
    return [service.ceph_action("create", f"the file system {name}", [command], reason=reason)]


def opening(service: Filesystem) -> list[Action]:
    """Gives it its further data pools, and only then lets metadata servers join, which they need for their files."""
    name = service.ref.name
    mds_map = service.report.filesystems.get(name)
    if not mds_map or mds_map["flags_state"]["joinable"]:
        return []
    tags = _tagged(service.report, "data")
    commands = []
    for pool, details in service.report.pools.items():
        if details["pool"] in mds_map["data_pools"]:
            continue
        if tags.get(pool) == name:  # Ceph takes no pool that has the tag, and then sets it again
            commands.append(mon("osd pool application rm", pool=pool, app="cephfs", key="data"))
        if tags.get(pool) == name or (pool in pool_names(service)[2:] and pool not in tags):
            commands.append(mon("fs add_data_pool", fs_name=name, pool=pool))
    commands.append(mon("fs set", fs_name=name, var="joinable", val="true"))
    return [service.ceph_action("start", f"the file system {name}", commands)]


def _refuse_other_pools(service: Filesystem, metadata_pool: str, data_pool: str) -> None:
    name = service.ref.name
    tagged = {role: _tagged(service.report, role) for role in ("metadata", "data")}
    if tagged["metadata"].get(metadata_pool) != name or tagged["data"].get(data_pool) != name:
        own = [pool for by_pool in tagged.values() for pool, filesystem in by_pool.items() if filesystem == name]
        raise Refusal(f"its files are in the pools {', '.join(own)}; list them as before, and run ceph_recover again")


def _refuse_several_ranks(name: str, reply: Reply | None) -> None:
    if reply and not reply.code:
        raise Refusal(
            f"the file system {name} has had several ranks, and 'ceph fs new --recover' brings back only the first. "
            "What is in the others' journals would be lost. Put it on Ceph's map by hand, with the disaster recovery "
            "tools of CephFS, and then run ceph_recover again"
        )
    if not reply or "No such file or directory" not in reply.message:
        raise NotNow(f"the metadata pool of {name} to answer")


def _fscid(name: str, report: Report, known: KnownIds) -> tuple[int, str]:
    """The id, and where it is from. Ceph counts from 1, so the pools' order gives it unless one was ever deleted."""
    taken = {entry["id"] for entry in report.mds_map.get("filesystems", ())}
    if name in known.by_name:
        if known.by_name[name] in taken:
            raise Refusal(f"another file system has its old id {known.by_name[name]}; give it one with fscids")
        return known.by_name[name], "which it had"
    fscid = list(_tagged(report, "metadata").values()).index(name) + 1
    while fscid in {*taken, *known.by_name.values()}:
        fscid += 1
    return fscid, "going by the age of its pools"

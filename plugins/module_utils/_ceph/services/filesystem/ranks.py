"""A file system's ranks: what its MDS map says of them, and the two settings that an upgrade changes."""

from __future__ import annotations

from dataclasses import asdict, dataclass

from ...._core.objects import Json
from ...._engine.plan import Action
from ...model.admin import CephCommands, mon
from ...model.cluster import Cluster
from ...spec.services.filesystem import MetadataServer


@dataclass(frozen=True)
class RankSettings:
    """The fields have the names of `ceph fs set`, and are set in this order."""

    allow_standby_replay: bool
    max_mds: int

    @classmethod
    def in_map(cls, mds_map: Json) -> RankSettings:
        has_standby_replay = bool(mds_map.get("flags_state", {}).get("allow_standby_replay"))
        return cls(allow_standby_replay=has_standby_replay, max_mds=mds_map.get("max_mds", 1))

    @classmethod
    def in_spec(cls, spec: MetadataServer) -> RankSettings:
        return cls(allow_standby_replay=spec.active_standby, max_mds=spec.active_count)


# What holds while the metadata servers change version.
ONE_RANK = RankSettings(allow_standby_replay=False, max_mds=1)


def changes(cluster: Cluster, filesystem: str, old: RankSettings, new: RankSettings) -> list[Action]:
    """One action for each setting that differs."""
    actions: list[Action] = []
    for name, value in asdict(new).items():
        if getattr(old, name) == value:
            continue
        text = str(value).lower()
        command = mon("fs set", fs_name=filesystem, var=name, val=text, yes_i_really_mean_it=True)
        target = f"{name} of the file system {filesystem} to {text}"
        actions.append(CephCommands("set", target, "", cluster.admin, [command]))
    return actions


def wait_until_active(filesystem: str, mds_map: Json, count: int) -> str:
    """What to wait for until the file system has exactly this many ranks, all of them up and active."""
    active = len([daemon for daemon in _daemons(mds_map) if daemon["state"] == "up:active"])
    if active == _ranks_up(mds_map) == _ranks_in(mds_map) == count:
        return ""
    return f"the file system {filesystem} to have {count} active ranks ({active} now)"


def are_several_served(mds_map: Json) -> bool:
    """Whether there is more than one rank, each has a daemon, and no daemon is laggy."""
    if any("laggy_since" in daemon for daemon in _daemons(mds_map)):
        return False
    return _ranks_in(mds_map) > 1 and _ranks_up(mds_map) == _ranks_in(mds_map)


def _daemons(mds_map: Json) -> list[Json]:
    return list(mds_map.get("info", {}).values())


def _ranks_up(mds_map: Json) -> int:
    return len(mds_map.get("up", ()))


def _ranks_in(mds_map: Json) -> int:
    return len(mds_map.get("in", ()))

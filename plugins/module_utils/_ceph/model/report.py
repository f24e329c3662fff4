"""What Ceph says about itself, read in one exec."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from ..._core.errors import NotNow
from ..._core.objects import Json, dig
from ..releases import Version
from .admin import ENOENT, Reply, mon

# `Report.of` takes the replies in this order.
QUESTIONS = (
    mon("status"),
    mon("mon dump"),
    mon("mgr dump"),
    mon("osd dump"),
    mon("osd crush dump"),
    mon("versions"),
    mon("config dump"),
    mon("fs dump"),
    mon("config-key exists", key="mgr/dashboard/crt"),
    mon("config-key get", key="mgr/dashboard/accessdb_v2"),
)


@dataclass(frozen=True)
class Check:
    """One of Ceph's health checks that is raised."""

    code: str
    is_error: bool
    message: str

    @property
    def is_about_old_keys(self) -> bool:
        """Newer monitors raise these checks about older keys, and only finishing the upgrade clears them."""
        return self.code.startswith("AUTH_INSECURE_")

    def __str__(self) -> str:
        return f"{self.code} ({self.message})"


@dataclass(frozen=True)
class Osd:
    id: int
    uuid: str
    up: bool = True
    is_in: bool = True
    never_started: bool = False
    destroyed: bool = False
    device_class: str = ""
    # The epoch in which an OSD with this id last came up.
    up_from: int = 0

    @property
    def is_down_and_out(self) -> bool:
        """Whether it is down and out, so that its data is elsewhere by now, or on its way there."""
        return not (self.up or self.is_in or self.never_started)


def stand_in_for_uuid(osd_id: int) -> str:
    """Ceph gives every destroyed OSD the same uuid, of zeros. We tell OSDs apart by their uuids."""
    return f"destroyed-{osd_id}"


@dataclass(frozen=True)
class ManagerMap:
    active: str = ""
    available: bool = False
    # The id of each manager's process, active or not. A restart gives a new one.
    processes: Mapping[str, int] = field(default_factory=dict)
    # The modules that are switched on, and those that cannot be switched off.
    enabled: frozenset[str] = frozenset()
    always_on: frozenset[str] = frozenset()
    # Every module that the image has, with the reason if it cannot run.
    known: Mapping[str, str] = field(default_factory=dict)
    # The URL of each module that listens.
    services: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Report:
    fsid: str = ""
    health: str = "HEALTH_OK"
    # Without the muted ones, of which `muted` has the codes.
    checks: tuple[Check, ...] = ()
    muted: frozenset[str] = frozenset()
    # All that are in the monitor map, by rank.
    monitors: tuple[str, ...] = ()
    quorum: tuple[str, ...] = ()
    # Since the last election.
    quorum_seconds: int = 0
    managers: ManagerMap = field(default_factory=ManagerMap)
    osds: Mapping[int, Osd] = field(default_factory=dict)
    # By type of daemon, how many run each version.
    versions: Mapping[str, Mapping[Version, int]] = field(default_factory=dict)
    # The central options, as `options_in` returns them.
    config: Mapping[str, str] = field(default_factory=dict, repr=False)
    has_dashboard_certificate: bool = False
    dashboard_users: tuple[str, ...] = ()
    monitor_map: Json = field(default_factory=dict)
    osd_map: Json = field(default_factory=dict)
    crush: Json = field(default_factory=dict)
    # The placement groups: `pgmap` in `ceph status`.
    groups: Json = field(default_factory=dict)
    mds_map: Json = field(default_factory=dict)
    read_at: float = field(default=0.0, compare=False)

    @classmethod
    def of(cls, replies: list[Reply]) -> Report:
        """Reads the replies to QUESTIONS. Raises NotNow if one of them is missing."""
        *dumps, certificate, accounts = replies
        for reply in dumps:
            _require_answer(reply)
        for reply in (certificate, accounts):
            # Only "no such key" means that the dashboard has none, and may be given one.
            if reply.code != ENOENT:
                _require_answer(reply)
        status, monitor_map, manager_map, osd_map, crush, versions, config, mds_map = (dump.json() for dump in dumps)
        return cls(
            fsid=status["fsid"],
            health=status["health"]["status"],
            checks=_unmuted_checks(status),
            muted=frozenset(mute["code"] for mute in dig(status, "health", "mutes", default=())),
            monitors=tuple(monitor["name"] for monitor in monitor_map["mons"]),
            quorum=tuple(status["quorum_names"]),
            quorum_seconds=status.get("quorum_age", 0),
            managers=_managers(manager_map),
            osds=_osds(osd_map, crush),
            versions={kind: _count_by_version(counts) for kind, counts in versions.items() if kind != "overall"},
            config=options_in(config),
            has_dashboard_certificate=not certificate.code,
            dashboard_users=() if accounts.code else tuple(json.loads(accounts.output)["users"]),
            monitor_map=monitor_map,
            osd_map=osd_map,
            crush=crush,
            groups=status["pgmap"],
            mds_map=mds_map,
            read_at=replies[0].read_at,
        )

    @property
    def codes(self) -> set[str]:
        """The codes of the health checks that are raised or muted."""
        return {check.code for check in self.checks} | self.muted

    @property
    def pools(self) -> dict[str, Json]:
        return {pool["pool_name"]: pool for pool in self.osd_map.get("pools", ())}

    @property
    def filesystems(self) -> dict[str, Json]:
        """The MDS map of each file system, by its name."""
        return {entry["mdsmap"]["fs_name"]: entry["mdsmap"] for entry in self.mds_map.get("filesystems", ())}

    @property
    def flags(self) -> set[str]:
        """The flags of the OSD map, such as noout."""
        return set(self.osd_map.get("flags", "").split(","))

    @property
    def mds_states(self) -> dict[str, str]:
        """The state of each metadata server, whether it stands by or belongs to a file system."""
        daemons = [*self.mds_map.get("standbys", ()), *self._mds_in_filesystems()]
        return {daemon["name"]: daemon["state"] for daemon in daemons}

    def is_served(self, filesystem: str) -> bool:
        """Whether the file system has an active metadata server."""
        daemons = self.filesystems.get(filesystem, {}).get("info", {})
        return any(daemon["state"] == "up:active" for daemon in daemons.values())

    def has_daemon(self, daemon_type: str, name: str) -> bool:
        """Whether Ceph's map lists this manager or metadata server."""
        if daemon_type == "mgr":
            return name in self.managers.processes
        return name in self.mds_states

    def runs_only(self, daemon_type: str, version: Version) -> bool:
        """Whether no daemon of this type reports another version."""
        return set(self.versions.get(daemon_type, ())) <= {version}

    def in_restart_order(self, daemon_type: str, daemon_ids: Iterable[str]) -> list[str]:
        """Sorts daemons so that those that stand by come first, by name, and whichever leads comes last."""
        leaders = self._leaders(daemon_type)
        by_name = sorted(daemon_ids)
        standbys = [name for name in by_name if name not in leaders]
        leading = [name for name in by_name if name in leaders]
        return standbys + sorted(leading, key=leaders.index)

    def _leaders(self, daemon_type: str) -> list[str]:
        """Returns the daemons whose restart causes an election or a failover, in the order in which to restart them."""
        if daemon_type == "mon":  # the lowest rank leads
            return list(reversed(self.monitors))
        if daemon_type == "mgr":
            return [self.managers.active]
        if daemon_type == "mds":
            return [daemon["name"] for daemon in self._mds_in_filesystems() if daemon["state"] == "up:active"]
        return []

    def _mds_in_filesystems(self) -> list[Json]:
        daemons: list[Json] = []
        for mds_map in self.filesystems.values():
            daemons.extend(mds_map["info"].values())
        return daemons


def options_in(dump: list[Json]) -> dict[str, str]:
    """Reads `ceph config dump` into values by `section name`. The section includes any mask, as in `osd/host:a`."""
    options = {}
    for entry in dump:
        section = "/".join(part for part in (entry["section"], entry.get("mask")) if part)
        options[f"{section} {entry['name']}"] = entry["value"]
    return options


def _require_answer(reply: Reply) -> None:
    if reply.code:
        raise NotNow(f"Ceph to answer ({reply.message or reply.code})")


def _unmuted_checks(status: Json) -> tuple[Check, ...]:
    return tuple(
        Check(code, is_error=check["severity"] == "HEALTH_ERR", message=check["summary"]["message"])
        for code, check in dig(status, "health", "checks", default={}).items()
        if not check.get("muted")
    )


def _count_by_version(count_by_banner: Mapping[str, int]) -> dict[Version, int]:
    """Adds up the counts of `ceph versions`, which lists each build of a version by itself."""
    counts: dict[Version, int] = {}
    for banner, count in count_by_banner.items():
        if version := Version.within(banner):
            counts[version] = counts.get(version, 0) + count
    return counts


def _managers(dump: Json) -> ManagerMap:
    processes = {}
    if dump["active_name"]:
        processes[dump["active_name"]] = dump["active_gid"]
    for standby in dump["standbys"]:
        processes[standby["name"]] = standby["gid"]
    # There is a list for each release, and the newest comes last.
    always_on_by_release = list(dump["always_on_modules"].values())
    always_on = always_on_by_release[-1] if always_on_by_release else []
    known = {
        module["name"]: "" if module["can_run"] else module["error_string"] for module in dump["available_modules"]
    }
    return ManagerMap(
        active=dump["active_name"],
        available=dump["available"],
        processes=processes,
        enabled=frozenset(dump["modules"]),
        always_on=frozenset(always_on),
        known=known,
        services=dump["services"],
    )


def _osds(osd_map: Json, crush: Json) -> dict[int, Osd]:
    device_classes = {device["id"]: device.get("class", "") for device in crush["devices"]}
    return {
        entry["osd"]: Osd(
            entry["osd"],
            stand_in_for_uuid(entry["osd"]) if "destroyed" in entry["state"] else entry["uuid"],
            up=bool(entry["up"]),
            is_in=bool(entry["in"]),
            never_started="new" in entry["state"] and not entry["up_from"],
            destroyed="destroyed" in entry["state"],
            device_class=device_classes.get(entry["osd"], ""),
            up_from=entry["up_from"],
        )
        for entry in osd_map["osds"]
    }

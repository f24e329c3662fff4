"""What Ceph says about itself, read in one exec."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from .._core.errors import NotNow
from .._core.objects import Json, dig
from .admin import ENOENT, Reply, mon
from .releases import Version

QUESTIONS = (
    *map(mon, ("status", "mon dump", "mgr dump", "osd dump", "osd crush dump", "versions", "config dump", "fs dump")),
    mon("config-key exists", key="mgr/dashboard/crt"),
    mon("config-key get", key="mgr/dashboard/accessdb_v2"),
)


@dataclass(frozen=True)
class Check:
    code: str
    is_error: bool
    message: str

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

    @property
    def is_written_off(self) -> bool:
        """Down and out: its data is elsewhere by now, or on its way there."""
        return not (self.up or self.is_in or self.never_started)


@dataclass(frozen=True)
class ManagerMap:
    active: str = ""
    available: bool = False
    # The id of each manager's process, active or not. A restart gives a new one.
    processes: Mapping[str, int] = field(default_factory=dict)
    enabled: frozenset[str] = frozenset()
    always_on: frozenset[str] = frozenset()
    # Every module that the image has, with the reason if it cannot run.
    known: Mapping[str, str] = field(default_factory=dict)
    services: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Report:
    fsid: str = ""
    health: str = "HEALTH_OK"
    checks: tuple[Check, ...] = ()
    muted: frozenset[str] = frozenset()
    monitors: tuple[str, ...] = ()
    quorum: tuple[str, ...] = ()
    quorum_seconds: int = 0
    managers: ManagerMap = field(default_factory=ManagerMap)
    osds: Mapping[int, Osd] = field(default_factory=dict)
    versions: Mapping[str, Mapping[Version, int]] = field(default_factory=dict)
    config: Mapping[str, str] = field(default_factory=dict, repr=False)
    has_dashboard_certificate: bool = False
    dashboard_users: tuple[str, ...] = ()
    monitor_map: Json = field(default_factory=dict)
    osd_map: Json = field(default_factory=dict)
    crush: Json = field(default_factory=dict)
    groups: Json = field(default_factory=dict)
    mds_map: Json = field(default_factory=dict)
    read_at: float = field(default=0.0, compare=False)

    @classmethod
    def of(cls, replies: list[Reply]) -> Report:
        *answers, certificate, accounts = replies
        # Only "no such key" means that the dashboard has none, and may be given one.
        stored = [reply for reply in (certificate, accounts) if reply.code != ENOENT]
        if failed := next((reply for reply in [*answers, *stored] if reply.code), None):
            raise NotNow(f"Ceph to answer ({failed.message or failed.code})")
        status, monitor_map, manager_map, osd_map, crush, versions, config, mds_map = (
            reply.json() for reply in answers
        )
        checks = dig(status, "health", "checks", default={})
        return cls(
            fsid=status["fsid"],
            health=status["health"]["status"],
            checks=tuple(
                Check(code, check["severity"] == "HEALTH_ERR", check["summary"]["message"])
                for code, check in checks.items()
                if not check.get("muted")
            ),
            muted=frozenset(mute["code"] for mute in dig(status, "health", "mutes", default=())),
            monitors=tuple(each["name"] for each in monitor_map["mons"]),
            quorum=tuple(status["quorum_names"]),
            quorum_seconds=status.get("quorum_age", 0),
            managers=_managers(manager_map),
            osds=_osds(osd_map, crush),
            versions={kind: _counts(counts) for kind, counts in versions.items() if kind != "overall"},
            config=options_in(config),
            has_dashboard_certificate=not certificate.code,
            dashboard_users=tuple(json.loads(accounts.output)["users"]) if not accounts.code else (),
            monitor_map=monitor_map,
            osd_map=osd_map,
            crush=crush,
            groups=status["pgmap"],
            mds_map=mds_map,
            read_at=replies[0].read_at,
        )

    @property
    def codes(self) -> set[str]:
        """Of the health checks that are raised or muted."""
        return {*(check.code for check in self.checks), *self.muted}

    @property
    def pools(self) -> dict[str, Json]:
        return {pool["pool_name"]: pool for pool in self.osd_map.get("pools", ())}

    @property
    def filesystems(self) -> dict[str, Json]:
        return {each["mdsmap"]["fs_name"]: each["mdsmap"] for each in self.mds_map.get("filesystems", ())}

    @property
    def flags(self) -> set[str]:
        return set(self.osd_map.get("flags", "").split(","))

    def in_restart_order(self, daemon_type: str, daemon_ids: Iterable[str]) -> list[str]:
        """Whichever leads goes last."""
        ranked = [each for mds_map in self.filesystems.values() for each in mds_map["info"].values()]
        leaders = {
            "mon": self.monitors[::-1],
            "mgr": (self.managers.active,),
            "mds": tuple(each["name"] for each in ranked if each["state"] == "up:active"),
        }.get(daemon_type, ())
        return sorted(daemon_ids, key=lambda name: (leaders.index(name) if name in leaders else -1, name))

    def is_served(self, filesystem: str) -> bool:
        daemons = self.filesystems.get(filesystem, {}).get("info", {})
        return any(each["state"] == "up:active" for each in daemons.values())

    @property
    def mds_states(self) -> dict[str, str]:
        """By daemon, wherever Ceph has put it."""
        ranked = [each for mds_map in self.filesystems.values() for each in mds_map["info"].values()]
        return {each["name"]: each["state"] for each in [*self.mds_map.get("standbys", ()), *ranked]}

    def has_daemon(self, daemon_type: str, name: str) -> bool:
        """For managers and metadata servers."""
        return name in (self.managers.processes if daemon_type == "mgr" else self.mds_states)

    def runs_only(self, daemon_type: str, version: Version) -> bool:
        return set(self.versions.get(daemon_type, ())) <= {version}


def options_in(dump: list[Json]) -> dict[str, str]:
    """By `section name`, where the section includes any mask."""
    return {
        f"{'/'.join(filter(None, (each['section'], each.get('mask'))))} {each['name']}": each["value"] for each in dump
    }


def _counts(by_text: Mapping[str, int]) -> dict[Version, int]:
    counts: dict[Version, int] = {}
    for text, count in by_text.items():
        if version := Version.within(text):
            counts[version] = counts.get(version, 0) + count
    return counts


def _managers(dump: Json) -> ManagerMap:
    newest_release = list(dump["always_on_modules"].values())[-1:] or [[]]
    active = [{"name": dump["active_name"], "gid": dump["active_gid"]}] if dump["active_name"] else []
    return ManagerMap(
        active=dump["active_name"],
        available=dump["available"],
        processes={each["name"]: each["gid"] for each in [*active, *dump["standbys"]]},
        enabled=frozenset(dump["modules"]),
        always_on=frozenset(newest_release[0]),
        known={each["name"]: "" if each["can_run"] else each["error_string"] for each in dump["available_modules"]},
        services=dump["services"],
    )


def _osds(osd_map: Json, crush: Json) -> dict[int, Osd]:
    classes = {device["id"]: device.get("class", "") for device in crush["devices"]}
    return {
        each["osd"]: Osd(
            each["osd"],
            each["uuid"],
            up=bool(each["up"]),
            is_in=bool(each["in"]),
            never_started="new" in each["state"] and not each["up_from"],
            destroyed="destroyed" in each["state"],
            device_class=classes.get(each["osd"], ""),
        )
        for each in osd_map["osds"]
    }

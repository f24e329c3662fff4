"""A lost or outdated record is rebuilt from the notes on the claims and from the automation configuration."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from .._core.objects import Json, Ref, annotation, dig, digest, present
from . import claim_notes, versions
from .clusters import Cluster, created_at, listed_names
from .names import APPDB, APPLICATION, VERSION_ANNOTATION, Names
from .shape import RECOVERY_LEAP, Member, Shape

# An older record's word on these would undo what has been applied since.
_OF_THE_LAST_RUN = ("spec", "image_settings", "agent_image")
_OUR_TLS_SETTINGS = ("mode", "certificateKeyFile", "CAFile", "allowConnectionsWithoutCertificates")


@dataclass(frozen=True)
class Rebuilt:
    values: Mapping[str, Any]
    # Empty where the record is as it was stored.
    sources: list[str] = field(default_factory=list)
    # The members whose cluster is not known.
    unplaced: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Evidence:
    names: Names
    clusters: Mapping[str, Cluster]
    given_spec: Json

    @property
    def configuration(self) -> Json:
        """The newest that any cluster has."""
        found = [cluster.configuration(self.names.config) for cluster in self.clusters.values()]
        complete = [each for each in found if each.get("processes") and each.get("replicaSets")]
        return max(complete, key=lambda each: each["version"], default={})

    @property
    def note(self) -> Json:
        notes = (claim_notes.note_on(claim) for cluster in self.clusters.values() for claim in cluster.data_claims)
        return max(notes, key=_age, default={})

    @property
    def has_claims(self) -> bool:
        return any(cluster.data_claims for cluster in self.clusters.values())

    @property
    def application_releases(self) -> list[str]:
        bodies = (body for cluster in self.clusters.values() for body in cluster.existing.values())
        return [text for body in bodies if (text := annotation(dig(body, "spec", "template"), VERSION_ANNOTATION))]


def _age(values: Mapping[str, Any]) -> tuple[int, int]:
    return dig(values, "appdb", "number", default=0), values.get("revision", 0)


def rebuilt(stored: Mapping[str, Any], evidence: Evidence) -> Rebuilt:
    """The record is written before the notes and the configuration, so neither is ever ahead of a current one."""
    values, sources, note, config = dict(stored), [], evidence.note, evidence.configuration
    if _age(note) > _age(stored) and stored.get("origin") in (None, note.get("origin")):
        settings = _settings(config) if config else dig(stored, "appdb", "settings", default={})
        values |= {**note, "appdb": {**note["appdb"], "settings": settings}}
        values["revision"] = max(stored.get("revision", 0), note.get("revision", 0))
        sources.append("the notes on the claims")
    if config.get("version", 0) > _age(values)[0]:
        values["indexes"] = _indexes(values, config, evidence)
        if unplaced := [each["name"] for each in config["processes"] if not _place(each["name"], values, evidence)]:
            return Rebuilt(stored, unplaced=unplaced)
        values |= _from_configuration(config, values, evidence)
        sources.append(f"the Secret {evidence.names.config}")
    elif evidence.has_claims and not values.get("indexes"):
        values["indexes"] = _indexes(values, config, evidence)
    if sources:
        values |= dict.fromkeys(_OF_THE_LAST_RUN)
    return Rebuilt({key: value for key, value in values.items() if value is not None}, sources)


def _from_configuration(config: Json, values: Json, evidence: Evidence) -> Json:
    shape = _shape(config, values, evidence)
    lost = dict(values.get("lost", {}))
    if shape.number >= _age(values)[0] + RECOVERY_LEAP:
        # There has been a recovery, so the claims of a cluster with no member may hold what the others lack.
        for name in values["indexes"][APPDB].keys() & evidence.clusters.keys():
            if not shape.members_in(name) and (claims := evidence.clusters[name].data_claims):
                lost[name] = max(map(created_at, claims)) + 1
    # Whether a StatefulSet's release has started cannot be told any more, so it counts.
    releases = evidence.application_releases
    known = [*releases, *filter(None, [values.get("version")])] if releases or evidence.note else []
    version = max(known, key=versions.numbers, default=None)
    return {"appdb": shape.as_json(), "lost": lost or None, "version": version}


def _indexes(values: Json, config: Json, evidence: Evidence) -> dict[str, dict[str, int]]:
    """A cluster gets the index that its StatefulSets and claims are named with."""
    name = re.escape(evidence.names.ref.name)
    patterns = {
        APPDB: rf"{name}-db-(\d+)|data-{name}-db-(\d+)-\d+",
        APPLICATION: rf"{name}-(\d+)(?:-backup-daemon)?|head-{name}-(\d+)-backup-daemon-\d+",
    }
    in_use = {each["name"].rpartition("-")[0] for each in config.get("processes", ())}
    indexes = {part: dict(dig(values, "indexes", part, default={})) for part in patterns}
    for part, taken in indexes.items():
        for cluster in (each for each in listed_names(evidence.given_spec, part) if each not in taken):
            free = _indexes_in(evidence.clusters[cluster], patterns[part]) - set(taken.values())
            with_members = {index for index in free if evidence.names.stateful_set(part, index) in in_use}
            if free:
                taken[cluster] = min(with_members or free)
    return indexes


def _indexes_in(cluster: Cluster, pattern: str) -> set[int]:
    sets: list[Ref] = [ref for ref in cluster.existing if ref.kind == "StatefulSet"]
    matches = (re.fullmatch(pattern, name) for name in (*(ref.name for ref in sets), *cluster.claims))
    return {int(match[1] or match[2]) for match in matches if match}


def _place(pod: str, values: Json, evidence: Evidence) -> tuple[str, int] | None:
    """The member's cluster and ordinal."""
    stateful_set, _dash, ordinal = pod.rpartition("-")
    for cluster, index in {"": None, **values["indexes"][APPDB]}.items():
        if evidence.names.stateful_set(APPDB, index) == stateful_set:
            return cluster, int(ordinal)
    return None


def _settings(config: Json) -> Json:
    """With the port and the paths, which do no harm there."""
    settings = config["processes"][0]["args2_6"]
    tls = {key: value for key, value in settings["net"].get("tls", {}).items() if key not in _OUR_TLS_SETTINGS}
    net = {key: value for key, value in settings["net"].items() if key != "tls"}
    return {**settings, "net": net | present({"tls": tls})}


def _shape(config: Json, values: Json, evidence: Evidence) -> Shape:
    hosts = {each["name"]: each["hostname"] for each in config["processes"]}
    replica_set, process = config["replicaSets"][0], config["processes"][0]
    members = tuple(
        Member(
            id=each["_id"],
            cluster=place[0],
            ordinal=place[1],
            pod=each["host"],
            host=hosts[each["host"]],
            votes=each["votes"],
            priority=each["priority"],
            tags=each.get("tags", {}),
        )
        for each in replica_set["members"]
        if (place := _place(each["host"], values, evidence))
    )
    # The configuration does not keep the suffix, which chooses the image.
    given = str(dig(evidence.given_spec, "applicationDatabase", "version"))
    version = given if versions.in_automation(given) == process["version"] else process["version"]
    net = process["args2_6"]["net"]
    return Shape(
        members=members,
        next_id=max(dig(values, "appdb", "next_id", default=0), *(member.id + 1 for member in members)),
        port=net["port"],
        version=version,
        # Some member may have run it.
        reached=version,
        compatibility=process["featureCompatibilityVersion"],
        settings=_settings(config),
        tls_mode=dig(net, "tls", "mode", default="disabled"),
        certificate=dig(net, "tls", "certificateKeyFile", default="").rpartition("/")[2],
        authority=dig(net, "tls", "CAFile", default="").rpartition("/")[2],
        forced="force" in replica_set,
        number=config["version"],
        digest=digest([config["auth"]["key"], {**config, "version": 0}]),
    )

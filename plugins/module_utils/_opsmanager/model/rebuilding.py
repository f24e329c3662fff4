"""A lost or outdated record is rebuilt from the notes on the claims and from the automation configuration."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ..._core.objects import Json, dig, digest
from .. import versions
from ..clusters.cluster import KubernetesCluster, created_at
from ..names import APPDB, APPLICATION, Names
from ..record.ops_manager import ClusterIndexes, OpsManagerRecord
from ..record.replica_set import RECOVERY_LEAP, Member, ReplicaSet
from ..spec.cluster_names import listed_for_part
from .evidence import Evidence

_OUR_TLS_SETTINGS = ("mode", "certificateKeyFile", "CAFile", "allowConnectionsWithoutCertificates")


@dataclass(frozen=True)
class Rebuilt:
    record: OpsManagerRecord
    # What it was rebuilt from. Empty where the record is as it was stored.
    sources: list[str] = field(default_factory=list)
    # The members whose cluster is not known. With any of these, nothing was rebuilt.
    unplaced: list[str] = field(default_factory=list)


class _Place(NamedTuple):
    cluster: str
    ordinal: int


def rebuild(stored: OpsManagerRecord, evidence: Evidence) -> Rebuilt:
    """Returns the record with whatever newer the clusters show.

    The record is written before the notes and the configuration, so neither is ever ahead of a current one.
    """
    record = stored
    sources = []
    if _is_behind_the_note(stored, evidence.claim_note):
        record = _from_the_note(stored, evidence)
        sources.append("the notes on the claims")
    if evidence.configuration.get("version", 0) > record.progress.configuration_number:
        record = _with_found_indexes(record, evidence)
        if unplaced := _unplaced_members(record, evidence):
            return Rebuilt(stored, unplaced=unplaced)
        record = _from_the_configuration(record, evidence)
        sources.append(f"the Secret {evidence.names.config}")
    elif evidence.data_claims and not record.has_indexes:
        record = _with_found_indexes(record, evidence)
    if sources:
        # An older record's word on these would undo what has been applied since.
        record = record.with_values(spec=None, image_settings=None, agent_image=None)
    return Rebuilt(record, sources)


def _is_behind_the_note(stored: OpsManagerRecord, note: OpsManagerRecord) -> bool:
    return note.progress > stored.progress and stored.origin in (None, note.origin)


def _from_the_note(stored: OpsManagerRecord, evidence: Evidence) -> OpsManagerRecord:
    # A note leaves mongod's settings out.
    settings: Json = {}
    if evidence.configuration:
        settings = _mongod_settings(evidence.configuration)
    elif stored.appdb:
        settings = stored.appdb.settings
    note = evidence.claim_note
    record = stored.overlaid_with(note).with_mongod_settings(settings)
    return record.with_values(revision=max(stored.revision, note.revision))


def _from_the_configuration(record: OpsManagerRecord, evidence: Evidence) -> OpsManagerRecord:
    replica_set = _replica_set(record, evidence)
    return record.with_values(
        appdb=replica_set,
        lost=_lost_clusters(record, replica_set, evidence) or None,
        version=_newest_release(record, evidence),
    )


def _lost_clusters(record: OpsManagerRecord, replica_set: ReplicaSet, evidence: Evidence) -> dict[str, float]:
    lost = dict(record.lost)
    if replica_set.number < record.progress.configuration_number + RECOVERY_LEAP:
        return lost
    # There has been a recovery, so the claims of a cluster with no member may hold what the others lack.
    for name in record.indexes.appdb.keys() & evidence.clusters.keys():
        claims = evidence.clusters[name].data_claims
        if claims and not replica_set.members_in(name):
            lost[name] = max(created_at(claim) for claim in claims) + 1
    return lost


def _newest_release(record: OpsManagerRecord, evidence: Evidence) -> str | None:
    """Returns the newest release of Ops Manager that may have run, or None if only the outdated record names one."""
    # Whether a StatefulSet's release has started cannot be told any more, so it counts.
    releases = evidence.application_releases
    if record.version and (releases or evidence.claim_note.exists):
        releases.append(record.version)
    return max(releases, key=versions.numbers, default=None)


# The clusters' indexes


def _with_found_indexes(record: OpsManagerRecord, evidence: Evidence) -> OpsManagerRecord:
    indexes = ClusterIndexes(
        appdb=_found_indexes(APPDB, record.indexes.appdb, evidence),
        application=_found_indexes(APPLICATION, record.indexes.application, evidence),
    )
    return record.with_values(indexes=indexes)


def _found_indexes(part: str, recorded: Mapping[str, int], evidence: Evidence) -> dict[str, int]:
    """Gives each listed cluster that has no index the one that its StatefulSets and claims are named with."""
    processes = evidence.configuration.get("processes", ())
    stateful_sets_with_members = {process["name"].rpartition("-")[0] for process in processes}
    indexes = dict(recorded)
    for name in listed_for_part(evidence.given_spec, part):
        if name in indexes:
            continue
        free = _indexes_in_names(evidence.clusters[name], part, evidence.names) - set(indexes.values())
        in_use = {index for index in free if evidence.names.stateful_set(part, index) in stateful_sets_with_members}
        if free:
            indexes[name] = min(in_use or free)
    return indexes


def _indexes_in_names(cluster: KubernetesCluster, part: str, names: Names) -> set[int]:
    name = re.escape(names.ref.name)
    if part == APPDB:
        pattern = rf"{name}-db-(\d+)|data-{name}-db-(\d+)-\d+"
    else:
        pattern = rf"{name}-(\d+)(?:-backup-daemon)?|head-{name}-(\d+)-backup-daemon-\d+"
    stateful_sets = [ref.name for ref in cluster.existing if ref.kind == "StatefulSet"]
    indexes = set()
    for object_name in (*stateful_sets, *cluster.claims):
        if match := re.fullmatch(pattern, object_name):
            indexes.add(int(match[1] or match[2]))
    return indexes


# The replica set, read back from the automation configuration


def _place_of(pod: str, record: OpsManagerRecord, names: Names) -> _Place | None:
    stateful_set, _dash, ordinal = pod.rpartition("-")
    for cluster, index in {"": None, **record.indexes.appdb}.items():
        if names.stateful_set(APPDB, index) == stateful_set:
            return _Place(cluster, int(ordinal))
    return None


def _unplaced_members(record: OpsManagerRecord, evidence: Evidence) -> list[str]:
    pods = [process["name"] for process in evidence.configuration["processes"]]
    return [pod for pod in pods if not _place_of(pod, record, evidence.names)]


def _mongod_settings(config: Json) -> Json:
    """Returns mongod's settings without ours for TLS. The port and the paths stay, and do no harm there."""
    settings = config["processes"][0]["args2_6"]
    net = dict(settings["net"])
    all_tls_settings = net.pop("tls", {})
    own_tls_settings = {key: value for key, value in all_tls_settings.items() if key not in _OUR_TLS_SETTINGS}
    if own_tls_settings:
        net["tls"] = own_tls_settings
    return {**settings, "net": net}


def _members(record: OpsManagerRecord, evidence: Evidence) -> tuple[Member, ...]:
    config = evidence.configuration
    hosts = {process["name"]: process["hostname"] for process in config["processes"]}
    members = []
    for listed in config["replicaSets"][0]["members"]:
        pod = listed["host"]
        if place := _place_of(pod, record, evidence.names):
            member = Member(
                id=listed["_id"],
                cluster=place.cluster,
                ordinal=place.ordinal,
                pod=pod,
                host=hosts[pod],
                votes=listed["votes"],
                priority=listed["priority"],
                tags=listed.get("tags", {}),
            )
            members.append(member)
    return tuple(members)


def _replica_set(record: OpsManagerRecord, evidence: Evidence) -> ReplicaSet:
    config = evidence.configuration
    process = config["processes"][0]
    net = process["args2_6"]["net"]
    members = _members(record, evidence)
    recorded_next_id = record.appdb.next_id if record.appdb else 0
    # The configuration does not keep the suffix, which chooses the image.
    in_spec = str(dig(evidence.given_spec, "applicationDatabase", "version"))
    version = in_spec if versions.in_automation(in_spec) == process["version"] else process["version"]
    return ReplicaSet(
        members=members,
        next_id=max(recorded_next_id, *(member.id + 1 for member in members)),
        port=net["port"],
        version=version,
        # Some member may have run it.
        reached=version,
        compatibility=process["featureCompatibilityVersion"],
        settings=_mongod_settings(config),
        tls_mode=dig(net, "tls", "mode", default="disabled"),
        certificate=_file_name(dig(net, "tls", "certificateKeyFile", default="")),
        authority=_file_name(dig(net, "tls", "CAFile", default="")),
        forced="force" in config["replicaSets"][0],
        number=config["version"],
        digest=digest([config["auth"]["key"], {**config, "version": 0}]),
    )


def _file_name(path: str) -> str:
    return path.rpartition("/")[2]

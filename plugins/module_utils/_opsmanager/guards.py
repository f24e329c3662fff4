"""The changes that are refused before anything is written."""

from __future__ import annotations

import re
from typing import Any

from .._core.errors import Refusal
from .._kube.ownership import part_of
from . import appdb_objects, application, authorities, moves, versions
from .names import APPDB, APPLICATION, BACKUP
from .shape import Shape
from .spec_appdb import AppDbCluster
from .state import Site, State
from .survival import Survival

# Kubernetes adds a hash to the name for a label of the pods.
_LONGEST_SET_NAME = 52


def survival_of(state: State) -> Survival:
    appdb = state.spec.application_database
    by_name = Survival(
        {
            entry.cluster_name: sum(seat.votes for seat in appdb.seats if seat.cluster == entry.cluster_name)
            for entry in appdb.clusters
        }
    )
    return state.by_real_cluster(by_name)


def refuse_unsafe(state: State) -> None:
    _refuse_long_names(state)
    _refuse_other_topology(state)
    _refuse_dropped_clusters(state)
    _refuse_application_version(state)
    for site in state.appdb_sites:
        _refuse_other_layout(state, site)
    if state.shape:
        _refuse_other_addresses(state, state.shape)
        _refuse_appdb_version(state, state.shape)
    elif not survival_of(state).survives(*state.away):
        raise Refusal(f"the application database cannot start without a majority of its members; {state.why_away}")
    authorities.refuse_unsafe(state, moves.current(state))
    if not any(site.entry.members and not site.cluster.unreachable for site in state.application_sites):
        raise Refusal(f"the application has no member in a cluster that answers; {state.why_away}")


def _refuse_long_names(state: State) -> None:
    daemons = state.daemon_sites if state.spec.backup.enabled else []
    sites: list[Site[Any]] = [*state.appdb_sites, *daemons]
    longest = max((site.stateful_set for site in sites), key=len)
    if (excess := len(longest) - _LONGEST_SET_NAME) > 0:
        raise Refusal(f"metadata.name: must be {excess} shorter, or Kubernetes cannot make the pods of {longest}")


def _refuse_other_topology(state: State) -> None:
    appdb = state.spec.application_database
    if state.shape and bool(state.shape.members[0].cluster) != bool(appdb.cluster_spec_list):
        raise Refusal("spec.applicationDatabase.topology cannot change: the members and their claims would be others")
    accepted = state.record.get("spec")
    parts = {part_of(body) for cluster in state.reachable for body in cluster.existing.values()}
    running = {part == f"{APPLICATION}-single" for part in parts if part.startswith(f"{APPLICATION}-")}
    was_other = accepted and (accepted.get("topology") or "SingleCluster") != state.spec.topology
    if was_other or running - {not state.spec.cluster_spec_list}:
        raise Refusal("spec.topology cannot change while the application runs; run delete first, which keeps the data")


def _refuse_dropped_clusters(state: State) -> None:
    for part in (APPDB, APPLICATION, BACKUP):
        entries = state.spec.application_database.clusters if part == APPDB else state.spec.clusters
        for name, index in state.indexes[APPDB if part == APPDB else APPLICATION].items():
            if any(entry.cluster_name == name for entry in entries):
                continue
            cluster = state.clusters.get(name)
            has_set = cluster and cluster.live("StatefulSet", state.names.stateful_set(part, index))
            if has_set or (part == APPDB and state.shape and state.shape.members_in(name)):
                field = "spec.applicationDatabase" if part == APPDB else "spec"
                members = "backup.members" if part == BACKUP else "members"
                raise Refusal(
                    f"{field}.clusterSpecList: {name} is no longer listed but still has members. "
                    f"Keep it with {members}: 0, apply, and remove it then"
                )


def _refuse_application_version(state: State) -> None:
    if not (running := application.newest_started(state)):
        return
    versions.refuse_for_application(running, state.spec.version)
    away = [site.name for site in state.application_sites if site.cluster.unreachable and site.entry.members]
    if running != state.spec.version and away:
        raise Refusal(f"spec.version: every cluster of the application must answer for an upgrade; {state.why_away}")


def _refuse_appdb_version(state: State, shape: Shape) -> None:
    appdb = state.spec.application_database
    if not (running := moves.reached(state)):
        return
    versions.refuse_for_appdb(running, appdb.version)
    given = appdb.feature_compatibility_version
    if given[:1].isdigit() and versions.series(given) < versions.series(shape.compatibility):
        field = "spec.applicationDatabase.featureCompatibilityVersion"
        raise Refusal(f"{field}: from {shape.compatibility} to {given} is a downgrade, which is not done")
    if any(member.cluster in state.away and moves.is_seated(state, member) for member in shape.members):
        if shape.version != appdb.version:
            raise Refusal(
                f"spec.applicationDatabase.version: every member must answer for an upgrade; {state.why_away}"
            )
        if shape.tls_mode not in ("preferTLS", moves.last_tls_mode(state)):
            raise Refusal(f"spec.applicationDatabase.security: every member must answer for this; {state.why_away}")


def _refuse_other_addresses(state: State, shape: Shape) -> None:
    afresh = (
        "" if shape.reached else f". It has never run: to start afresh, run delete -e confirm_delete={state.ref.handle}"
    )
    if (port := state.spec.application_database.port) != shape.port:
        raise Refusal(f"the port of the application database cannot change from {shape.port} to {port}{afresh}")
    for site in state.appdb_sites:
        for member in shape.members_in(site.name):
            if (host := moves.host_of(state, site, member.pod)) != member.host:
                raise Refusal(f"the address of {member.pod} cannot change from {member.host} to {host}{afresh}")


def _refuse_other_layout(state: State, site: Site[AppDbCluster]) -> None:
    """Also once the StatefulSet is gone: mongod would start without its journal."""
    data, journals = (
        site.cluster.claims_matching(rf"{name}-{re.escape(site.stateful_set)}-\d+") for name in ("data", "journal")
    )
    if data and bool(journals) != appdb_objects.has_separate_claims(state, site):
        was = "multiple" if journals else "single"
        raise Refusal(f"spec.applicationDatabase.podSpec.persistence: the claims of {site.stateful_set} need '{was}'")

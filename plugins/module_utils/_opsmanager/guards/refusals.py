"""The changes of a spec that are refused before anything is written."""

from __future__ import annotations

from ..._core.errors import Refusal
from ..._core.objects import Json
from ..._kube.ownership import part_of
from .. import versions
from ..appdb import members, tls_modes
from ..appdb.immediate_changes import current_replica_set
from ..appdb.objects import persistence_of
from ..application import releases
from ..model.state import OpsManagerState
from ..names import APPDB, APPLICATION, BACKUP
from ..record.replica_set import ReplicaSet
from ..security import authorities

# Kubernetes adds a hash to the name for a label of the pods.
_LONGEST_STATEFUL_SET_NAME = 52


def refuse_unsafe_changes(state: OpsManagerState) -> None:
    """Asks each rule in turn. The first that objects refuses the spec."""
    _refuse_a_long_name(state)
    _refuse_another_appdb_topology(state)
    _refuse_another_application_topology(state)
    _refuse_to_drop_a_cluster_with_members(state)
    _refuse_an_unsafe_application_version(state)
    _refuse_another_layout_of_claims(state)
    if stored := state.stored_replica_set:
        _refuse_another_port(state, stored)
        _refuse_other_hostnames(state, stored)
        if version_of_the_data := members.version_of_the_data(state):
            versions.refuse_unsafe_for_appdb(version_of_the_data, state.appdb_spec.version)
            _refuse_a_lower_compatibility_version(state, stored)
            _refuse_restarts_while_a_member_is_unreachable(state, stored)
    else:
        _refuse_to_start_without_a_majority(state)
    authorities.refuse_unsafe(state, current_replica_set(state))
    _refuse_without_a_reachable_application(state)


def refuse_what_can_never_be(state: OpsManagerState) -> None:
    """For the operator's webhook: asks those of the rules above that no wait and no member cluster can satisfy."""
    _refuse_a_long_name(state)
    _refuse_another_appdb_topology(state)
    _refuse_another_application_topology(state)
    if running := releases.newest_started(state):
        wanted = state.spec.version
        versions.refuse_unsafe_for_application(_starting_point(running, state.record.spec, wanted), wanted)
    _refuse_another_layout_of_claims(state)
    if stored := state.stored_replica_set:
        _refuse_another_port(state, stored)
        _refuse_other_hostnames(state, stored)
        if running := members.version_of_the_data(state):
            wanted = state.appdb_spec.version
            accepted = state.record.spec.get("applicationDatabase", {})
            versions.refuse_unsafe_for_appdb(_starting_point(running, accepted, wanted), wanted)
            _refuse_a_lower_compatibility_version(state, stored)


def _starting_point(running: str, accepted_section: Json, wanted: str) -> str:
    """Returns the version from which the wanted one is reached, once an upgrade that is on the way there has ended."""
    accepted = str(accepted_section.get("version", running))
    is_on_the_way = versions.numbers(running) <= versions.numbers(accepted) <= versions.numbers(wanted)
    return accepted if is_on_the_way else running


def _refuse_a_long_name(state: OpsManagerState) -> None:
    names = [workload.name for workload in state.appdb_workloads]
    if state.spec.backup.enabled:
        names += [workload.name for workload in state.daemon_workloads]
    longest = max(names, key=len)
    excess = len(longest) - _LONGEST_STATEFUL_SET_NAME
    if excess > 0:
        raise Refusal(f"metadata.name: must be {excess} shorter, or Kubernetes cannot make the pods of {longest}")


def _refuse_another_appdb_topology(state: OpsManagerState) -> None:
    stored = state.stored_replica_set
    if stored and stored.is_multi_cluster != bool(state.appdb_spec.cluster_spec_list):
        raise Refusal("spec.applicationDatabase.topology cannot change: the members and their claims would be others")


def _refuse_another_application_topology(state: OpsManagerState) -> None:
    topologies = _topologies_of_the_running_application(state)
    if accepted := state.record.spec:
        topologies.add(accepted.get("topology") or "SingleCluster")
    if any(topology != state.spec.topology for topology in topologies):
        raise Refusal("spec.topology cannot change while the application runs; run delete first, which keeps the data")


def _topologies_of_the_running_application(state: OpsManagerState) -> set[str]:
    topologies = set()
    for cluster in state.reachable:
        for body in cluster.existing.values():
            part = part_of(body)
            if part == f"{APPLICATION}-single":
                topologies.add("SingleCluster")
            elif part.startswith(f"{APPLICATION}-"):
                topologies.add("MultiCluster")
    return topologies


def _refuse_to_drop_a_cluster_with_members(state: OpsManagerState) -> None:
    _refuse_dropped(state, APPDB, section="spec.applicationDatabase", count_field="members")
    _refuse_dropped(state, APPLICATION, section="spec", count_field="members")
    _refuse_dropped(state, BACKUP, section="spec", count_field="backup.members")


def _refuse_dropped(state: OpsManagerState, part: str, *, section: str, count_field: str) -> None:
    entries = state.appdb_spec.clusters if part == APPDB else state.spec.clusters
    listed = {entry.cluster_name for entry in entries}
    for name, index in state.indexes.of_part(part).items():
        if name not in listed and _has_members(state, part, name, index):
            raise Refusal(
                f"{section}.clusterSpecList: {name} is no longer listed but still has members. "
                f"Keep it with {count_field}: 0, apply, and remove it then"
            )


def _has_members(state: OpsManagerState, part: str, cluster_name: str, index: int) -> bool:
    cluster = state.clusters.get(cluster_name)
    if cluster and cluster.live("StatefulSet", state.names.stateful_set(part, index)):
        return True
    stored = state.stored_replica_set
    return bool(part == APPDB and stored and stored.members_in(cluster_name))


def _refuse_an_unsafe_application_version(state: OpsManagerState) -> None:
    running = releases.newest_started(state)
    if not running:
        return
    versions.refuse_unsafe_for_application(running, state.spec.version)
    is_upgrade = running != state.spec.version
    with_members = [workload for workload in state.application_workloads if workload.entry.members]
    if is_upgrade and any(workload.cluster.unreachable for workload in with_members):
        raise Refusal(
            f"spec.version: every cluster of the application must answer for an upgrade; {state.why_unreachable}"
        )


def _refuse_another_layout_of_claims(state: OpsManagerState) -> None:
    """Refuses to change between one claim and separate ones.

    This holds once the StatefulSet is gone too: mongod would start without its journal.
    """
    for workload in state.appdb_workloads:
        has_data = bool(workload.cluster.claims_of(workload.name, "data"))
        has_separate_claims = bool(workload.cluster.claims_of(workload.name, "journal"))
        wants_separate_claims = bool(persistence_of(state, workload).separate_claims)
        if has_data and has_separate_claims != wants_separate_claims:
            layout = "multiple" if has_separate_claims else "single"
            raise Refusal(
                f"spec.applicationDatabase.podSpec.persistence: the claims of {workload.name} need '{layout}'"
            )


def _refuse_another_port(state: OpsManagerState, stored: ReplicaSet) -> None:
    port = state.appdb_spec.port
    if port != stored.port:
        hint = _hint_to_start_afresh(state, stored)
        raise Refusal(f"the port of the application database cannot change from {stored.port} to {port}{hint}")


def _refuse_other_hostnames(state: OpsManagerState, stored: ReplicaSet) -> None:
    for workload in state.appdb_workloads:
        for member in stored.members_in(workload.cluster_name):
            host = members.host_of(state, workload, member.pod)
            if host != member.host:
                hint = _hint_to_start_afresh(state, stored)
                raise Refusal(f"the address of {member.pod} cannot change from {member.host} to {host}{hint}")


def _hint_to_start_afresh(state: OpsManagerState, stored: ReplicaSet) -> str:
    if stored.reached:
        return ""
    return f". It has never run: to start afresh, run delete -e confirm_delete={state.ref.handle}"


def _refuse_a_lower_compatibility_version(state: OpsManagerState, stored: ReplicaSet) -> None:
    wanted = state.appdb_spec.pinned_compatibility
    if wanted and versions.series(wanted) < versions.series(stored.compatibility):
        field = "spec.applicationDatabase.featureCompatibilityVersion"
        raise Refusal(f"{field}: from {stored.compatibility} to {wanted} is a downgrade, which is not done")


def _refuse_restarts_while_a_member_is_unreachable(state: OpsManagerState, stored: ReplicaSet) -> None:
    """Refuses an upgrade or a change of TLS that a member would miss, unless that member is leaving."""
    unreachable = [member for member in stored.members if members.is_unreachable(state, member)]
    if not any(members.is_wanted(state, member) for member in unreachable):
        return
    why = state.why_unreachable
    if stored.version != state.appdb_spec.version:
        raise Refusal(f"spec.applicationDatabase.version: every member must answer for an upgrade; {why}")
    if stored.tls_mode not in ("preferTLS", tls_modes.final_mode(state)):
        raise Refusal(f"spec.applicationDatabase.security: every member must answer for this; {why}")


def _refuse_to_start_without_a_majority(state: OpsManagerState) -> None:
    if not members.wanted_fault_tolerance(state).survives(*state.unreachable_names):
        raise Refusal(
            f"the application database cannot start without a majority of its members; {state.why_unreachable}"
        )


def _refuse_without_a_reachable_application(state: OpsManagerState) -> None:
    if not any(workload.entry.members and not workload.cluster.unreachable for workload in state.application_workloads):
        raise Refusal(f"the application has no member in a cluster that answers; {state.why_unreachable}")

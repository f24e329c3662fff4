"""The members of the replica set: which are wanted, how they are addressed, and how far their agents have come."""

from __future__ import annotations

from ..._core.objects import Json, annotation
from .. import names
from ..clusters.cluster import created_at
from ..model.state import OpsManagerState
from ..model.workload import AppDbWorkload
from ..record.fault_tolerance import FaultTolerance
from ..record.replica_set import Member, ReplicaSet
from ..spec.appdb_members import WantedMember
from ..workloads import pods

# What the spec asks for


def host_of(state: OpsManagerState, workload: AppDbWorkload, pod: str) -> str:
    access = state.appdb_spec.external_access_in(workload.entry)
    if access and access.external_domain:
        return f"{pod}.{access.external_domain}"
    if workload.cluster_name:
        return state.address(f"{pod}-svc")
    return f"{pod}.{state.address(workload.own_service)}"


def new_member(state: OpsManagerState, wanted: WantedMember, member_id: int) -> Member:
    workload = next(workload for workload in state.appdb_workloads if workload.cluster_name == wanted.cluster)
    pod = workload.pod_name(wanted.ordinal)
    return Member(
        id=member_id,
        cluster=wanted.cluster,
        ordinal=wanted.ordinal,
        pod=pod,
        host=host_of(state, workload, pod),
        votes=wanted.votes,
        priority=wanted.priority,
        tags=wanted.tags,
    )


def is_wanted(state: OpsManagerState, member: Member) -> bool:
    return any(
        workload.cluster_name == member.cluster and member.ordinal < workload.entry.members
        for workload in state.appdb_workloads
    )


def wanted_fault_tolerance(state: OpsManagerState) -> FaultTolerance:
    """Returns the votes that the spec gives each cluster. Names that lead to one cluster count as one."""
    votes = {entry.cluster_name: 0 for entry in state.appdb_spec.clusters}
    for wanted in state.wanted_members:
        votes[wanted.cluster] += wanted.votes
    return state.by_real_cluster(FaultTolerance(votes))


def abandoned_claims(state: OpsManagerState, workload: AppDbWorkload) -> list[Json]:
    """Returns the claims from before a recovery gave this cluster up.

    They may hold writes that the replica set has gone on without.
    """
    given_up_at = state.record.lost.get(workload.cluster_name)
    if not given_up_at:
        return []
    claims = workload.cluster.claims_of(workload.name, "data", "journal")
    return [claim for claim in claims if created_at(claim) < given_up_at]


def able_to_join(state: OpsManagerState) -> list[WantedMember]:
    """Returns the wanted members, apart from those whose cluster does not answer or has abandoned claims."""
    excluded = set(state.unreachable_names)
    for workload in state.appdb_workloads:
        if abandoned_claims(state, workload):
            excluded.add(workload.cluster_name)
    return [wanted for wanted in state.wanted_members if wanted.cluster not in excluded]


# What the pods show


def is_unreachable(state: OpsManagerState, member: Member) -> bool:
    return member.cluster in state.unreachable_names


def any_unreachable(state: OpsManagerState, replica_set: ReplicaSet) -> bool:
    return any(is_unreachable(state, member) for member in replica_set.members)


def is_up(state: OpsManagerState, member: Member) -> bool:
    pod = state.pod_of(member)
    if not pod or not pods.runs(pod, names.MONGOD):
        return False
    is_agent_ready = bool(pods.container_status(pod, names.AGENT).get("ready"))
    return is_agent_ready and not pods.is_on_silent_node(pod)


def reached_goal(pod: Json | None) -> str:
    """Returns the number of the configuration that the pod's agent last carried out. Being ready says less."""
    return annotation(pod, names.GOAL_ANNOTATION)


def highest_reached_goal(state: OpsManagerState) -> int:
    highest = 0
    for cluster in state.reachable:
        for pod in cluster.database_pods.values():
            goal = reached_goal(pod)
            if goal.isdecimal():
                highest = max(highest, int(goal))
    return highest


def behind(state: OpsManagerState, replica_set: ReplicaSet) -> list[Member]:
    """Returns the members that are not in the goal state of this replica set, among the clusters that answer."""

    def is_in_goal_state(member: Member) -> bool:
        return is_up(state, member) and reached_goal(state.pod_of(member)) == str(replica_set.number)

    reachable = [member for member in replica_set.members if not is_unreachable(state, member)]
    return [member for member in reachable if not is_in_goal_state(member)]


def version_of_the_data(state: OpsManagerState) -> str:
    """Returns the version of MongoDB that the data belongs to. It is empty if no member has ever run."""
    stored = state.stored_replica_set
    if not stored:
        return ""
    if stored.reached:
        return stored.reached
    # A run may have ended before it could store that the members run.
    has_run = any(reached_goal(state.pod_of(member)) for member in stored.members)
    return stored.version if has_run else ""

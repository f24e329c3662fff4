"""A MongoDBOpsManager in the playbook `doctor`, in all of its clusters."""

from __future__ import annotations

import contextlib
import ssl
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from ..._core.objects import Ref
from ..._core.resources import as_stored
from ..._engine.context import Context
from ..._engine.doctor.commands import Commands
from ..._engine.doctor.examination import Examination
from ..._engine.doctor.findings import Depth, Finding, Remedy, Severity
from ..._engine.doctor.parts import Parts, observe_parts
from ..._kube.api_types import STATEFUL_SET
from ..._kube.client import ApiError, Client
from ..._kube.live import Live
from ..._kube.pod_exec import connect_to_pod
from .. import names
from ..clusters import access
from ..component import read_status, status_as_observed
from ..model.installation import observe_installation
from ..model.state import OpsManagerState, observe_state
from ..record.replica_set import Member, ReplicaSet
from ..security import authorities
from ..spec.ops_manager import OpsManagerSpec
from ..workloads import pods
from . import hello, replication
from .hello import Hello

_ANSWER_SECONDS = 5


def examine(ref: Ref, live: Live, context: Context) -> Examination:
    spec = observe_installation(ref, None, live, context).record.spec
    if not spec:
        return Examination(status=read_status(ref, live, context), parts=[observe_parts(ref, live, [STATEFUL_SET])])
    state = observe_state(as_stored(ref, spec, OpsManagerSpec), live, context)
    commands = Commands.of(context.params)
    parts = [
        observe_parts(ref, _live_of(cluster.name, ref, live, context), [STATEFUL_SET], cluster=cluster.name)
        for cluster in state.reachable
    ]
    findings = list(_clusters_that_do_not_answer(state, commands))
    reports = {}
    if replica_set := state.stored_replica_set:
        database = _observe_database(state, replica_set, parts, context)
        findings += replication.findings(database)
        reports["members"] = {pod: answer._asdict() for pod, answer in database.answers.items()} | {**database.silences}
    return Examination(status=status_as_observed(state, context), parts=parts, findings=findings, reports=reports)


def _live_of(cluster: str, ref: Ref, central: Live, context: Context) -> Live:
    return access.live_of(central, context, ref.namespace, cluster) if cluster else central


def _clusters_that_do_not_answer(state: OpsManagerState, commands: Commands) -> Iterator[Finding]:
    """One that a recovery has given up is only noted."""
    for name in state.unreachable_names:
        is_given_up = name in state.record.lost
        replica_set = state.stored_replica_set
        its_members = [member.pod for member in replica_set.members_in(name)] if replica_set else []
        check = commands.in_cluster(name).kubectl(state.ref.namespace, "get", "pods")
        yield Finding(
            code="cluster-unreachable",
            severity=Severity.NOTE if is_given_up else Severity.ERROR,
            depth=Depth.NODE,
            resources=[state.ref],
            cause=f"the member cluster {name} does not answer: {state.clusters[name].unreachable}",
            evidence=[f"Nothing in it could be examined. Its members are: {', '.join(its_members) or 'none'}."],
            remedies=[Remedy("Bring it back, or mend the way to it, until this works:", check)],
            explains=frozenset(() if is_given_up else [state.ref]),
        )


def _observe_database(
    state: OpsManagerState, replica_set: ReplicaSet, all_parts: list[Parts], context: Context
) -> replication.Database:
    """Asks all members at once, so that their answers are of the same moment."""
    clients = {}
    for parts in all_parts:
        for member in replica_set.members:
            pod = state.pod_of(member)
            is_here = pod is not None and state.clusters[member.cluster].name == parts.cluster
            if pod and is_here and pods.runs(pod, names.MONGOD) and not parts.is_on_a_dead_node(pod):
                clients[member.pod] = parts.live.client
    # Any other mode also takes a plain connection.
    authority = authorities.trusted(state, replica_set) if replica_set.tls_mode == "requireTLS" else None

    def ask(member: Member) -> Hello | str:
        try:
            return _hello(clients[member.pod], state.ref.namespace, member, replica_set.port, authority)
        except (OSError, ValueError, ApiError) as error:
            return str(error) or type(error).__name__

    asked = [member for member in replica_set.members if member.pod in clients]
    with ThreadPoolExecutor(len(asked) or 1) as pool:
        replies = {member.pod: reply for member, reply in zip(asked, pool.map(ask, asked), strict=True)}
    return replication.Database(
        state,
        replica_set,
        Commands.of(context.params),
        answers={pod: reply for pod, reply in replies.items() if isinstance(reply, Hello)},
        silences={pod: reply for pod, reply in replies.items() if isinstance(reply, str)},
    )


def _hello(client: Client, namespace: str, member: Member, port: int, authority: str | None) -> Hello:
    with contextlib.ExitStack() as stack:
        connection = stack.enter_context(connect_to_pod(client, Ref("Pod", namespace, member.pod), port))
        connection.settimeout(_ANSWER_SECONDS)
        if authority is not None:
            trust = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            trust.load_verify_locations(cadata=str(authority))
            connection = stack.enter_context(trust.wrap_socket(connection, server_hostname=member.host))
        return hello.ask(connection)

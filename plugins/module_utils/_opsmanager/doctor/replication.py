"""Members of the application database that are behind, and a database with no primary."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ..._core.objects import Ref
from ..._engine.doctor.commands import Commands
from ..._engine.doctor.findings import Depth, Finding, Remedy, Severity, not_examined
from ..._engine.doctor.words import duration, listed
from .. import names
from ..appdb import members
from ..model.state import OpsManagerState
from ..record.replica_set import Member, ReplicaSet
from .hello import Hello

# An idle primary writes an entry every 10 seconds, so a member that keeps up can seem that far behind.
LAG_SECONDS = 30


@dataclass(frozen=True)
class Database:
    state: OpsManagerState
    replica_set: ReplicaSet
    commands: Commands
    # By the member's pod: its answer, or why it gave none. A member whose mongod does not run is in neither.
    answers: Mapping[str, Hello]
    silences: Mapping[str, str]

    @property
    def primary(self) -> Hello | None:
        return next((answer for answer in self.answers.values() if answer.is_primary), None)

    def lag_of(self, member: Member) -> float:
        """How many seconds of writes the member lacks. It is 0 if that is not known."""
        answer = self.answers.get(member.pod)
        if not answer or not answer.last_write or not self.primary or not self.primary.last_write:
            return 0
        return self.primary.last_write - answer.last_write

    def keeps_up(self, member: Member) -> bool:
        answer = self.answers.get(member.pod)
        return answer is not None and (answer.is_primary or answer.is_secondary) and self.lag_of(member) <= LAG_SECONDS

    def pod_ref(self, member: Member) -> Ref:
        return Ref("Pod", self.state.ref.namespace, member.pod)

    def kubectl(self, member: Member, *words: str) -> str:
        return self.commands.in_cluster(member.cluster).kubectl(self.state.ref.namespace, *words)


def findings(database: Database) -> Iterator[Finding]:
    for member in database.replica_set.members:
        for cause in (_lags_behind, _is_not_a_secondary, _lacks_its_configuration, _does_not_answer):
            if finding := cause(database, member):
                yield finding
                break
    if finding := _no_primary(database):
        yield finding


def _lags_behind(database: Database, member: Member) -> Finding | None:
    lag = database.lag_of(member)
    if lag <= LAG_SECONDS or not database.answers[member.pod].is_secondary:
        return None
    remedies = [_log_of(database, member, names.MONGOD, "Look for a slow disk, a slow network or a lock in its log:")]
    others = [other for other in database.replica_set.members if other != member and database.keeps_up(other)]
    if sum(other.votes for other in others) >= database.replica_set.majority:
        advice = "If it does not catch up, restart it. The other members keep the majority meanwhile:"
        remedies.append(Remedy(advice, database.kubectl(member, "delete", "pod", member.pod)))
    return _behind(database, member, f"is {duration(lag)} behind the primary", remedies)


def _is_not_a_secondary(database: Database, member: Member) -> Finding | None:
    answer = database.answers.get(member.pod)
    if not answer or answer.is_primary or answer.is_secondary:
        return None
    remedy = _log_of(database, member, names.MONGOD, "Its log says which it is, and how far it has come:")
    text = "is neither primary nor secondary: it is still joining or copying the data, or is too far behind to catch up"
    return _behind(database, member, text, [remedy])


def _lacks_its_configuration(database: Database, member: Member) -> Finding | None:
    state = database.state
    pod = state.pod_of(member)
    if not members.is_up(state, member) or members.reached_goal(pod) == str(database.replica_set.number):
        return None
    remedy = _log_of(database, member, names.AGENT, "Its agent says what it waits for:")
    text = f"has not reached version {database.replica_set.number} of its configuration"
    return _behind(database, member, text, [remedy])


def _does_not_answer(database: Database, member: Member) -> Finding | None:
    if member.pod not in database.silences:
        return None
    what = f"the replication of {member.pod}"
    return not_examined(database.state.ref, what, database.silences[member.pod], about=[database.pod_ref(member)])


def _no_primary(database: Database) -> Finding | None:
    """A member that did not answer may be the primary, so every one that runs must have said that it is not."""
    if database.primary or database.silences or not database.answers:
        return None
    if any(answer.knows_a_primary for answer in database.answers.values()):
        return None
    state = database.state
    voters = [member for member in database.replica_set.members if member.pod in database.answers]
    votes = sum(member.votes for member in voters)
    majority = database.replica_set.majority
    if votes >= majority:
        why = "have enough votes, so they are electing one or do not reach each other"
        remedies = [_log_of(database, voters[0], names.MONGOD, "If it lasts, a member's log says why:")]
    else:
        why = f"can cast {votes} of the {majority} votes that it takes"
        remedies = _ways_back_to_a_majority(database)
    who = listed(each.pod for each in voters)
    return Finding(
        code="no-primary",
        severity=Severity.ERROR,
        depth=Depth.KIND,
        resources=[state.ref],
        cause=f"no member of the application database that answers knows of a primary: {who} {why}",
        remedies=remedies,
        explains=frozenset([state.ref]),
    )


def _ways_back_to_a_majority(database: Database) -> list[Remedy]:
    remedies = [Remedy("Bring the other members back. With a majority, they elect a primary by themselves.")]
    if lost := ",".join(database.state.unreachable_names):
        advice = "If their clusters are lost for good and switched off, go on without them. It asks for a confirmation:"
        remedies.append(Remedy(advice, database.commands.with_manifests("opsmanager_recover", lost_clusters=lost)))
    return remedies


def _log_of(database: Database, member: Member, container: str, advice: str) -> Remedy:
    return Remedy(advice, database.kubectl(member, "logs", member.pod, "-c", container, "--tail=100"))


def _behind(database: Database, member: Member, text: str, remedies: list[Remedy]) -> Finding:
    cause = f"the MongoDB member {member.pod} {text}"
    return Finding(
        code="member-behind",
        severity=Severity.WARNING,
        depth=Depth.DAEMON,
        resources=[database.state.ref],
        cause=cause,
        remedies=remedies,
        about=frozenset([database.pod_ref(member)]),
        explains=frozenset([database.state.ref]),
        as_symptom=cause,
    )

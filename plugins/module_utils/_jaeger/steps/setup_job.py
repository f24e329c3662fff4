"""Running the Job that creates Cassandra's schema or Elasticsearch's aliases.

It runs once for each keyspace or set of indices. The record knows that it has, also after the Job has expired.
"""

from __future__ import annotations

from dataclasses import dataclass

from ..._core.objects import Json, Ref, annotation, condition, dig
from ..._engine.actions import CreateOwn, Delete, Fail
from ..._engine.context import Context
from ..._engine.plan import Action, Plan
from ..._kube.api_types import POD
from ..._kube.diagnosis import last_log_lines
from ..._kube.live import Live
from ..._kube.workloads import is_terminating, selects
from .. import names
from ..jobs.builder import TARGET
from ..jobs.cassandra import keyspace_settings
from ..jobs.storage_jobs import REQUEST
from ..model.state import JaegerState
from ..record.server_notes import notes_of

_THAT_IT_IS_PREPARED = "that the storage is prepared"


def plan_setup_job(state: JaegerState) -> Plan:
    wanted = state.desired.jobs.setup_job()
    if not wanted:
        return Plan()
    target = annotation(wanted, TARGET)
    if state.record.prepared == target:
        return Plan()

    ref = Ref.of(wanted)
    job = state.existing.get(ref)
    if not job and _is_used_by_a_server(target, state):
        # With which settings it was prepared is not known.
        return Plan(actions=state.record.remember(_THAT_IT_IS_PREPARED, prepared=target, schema=None))

    start = CreateOwn.of(wanted)
    note_success = state.record.remember(
        _THAT_IT_IS_PREPARED, prepared=target, schema=keyspace_settings(state.instance)
    )
    if not job:
        return Plan(actions=[start], later=note_success)
    if is_terminating(job):
        return Plan(waiting_for=f"the old {ref} to go", later=[start, *note_success])
    if _has_prepared(job, target, state):
        return Plan(actions=note_success)
    if _is_for_other_settings(job, wanted):
        return Plan(actions=[Delete.of(job, "it was made for other settings")], later=[start, *note_success])
    failure = condition(job, "Failed")
    if failure.get("status") == "True":
        return Plan(actions=[_DeleteFailedJob("delete", str(ref), dig(failure, "message", default="failed"), job)])
    return Plan(waiting_for=f"{ref} to finish", watch=[job], later=note_success)


def is_complete(job: Json) -> bool:
    return condition(job, "Complete").get("status") == "True"


def _is_used_by_a_server(target: str, state: JaegerState) -> bool:
    """Whether a server already runs on this keyspace or these indices.

    No server starts before its storage is prepared, so one that runs stands in for a record that is lost.
    """
    notes = notes_of(state.servers.values())
    if notes:
        return any(note.prepared == target for note in notes)
    writer = state.instance.writer
    if writer not in state.servers or state.record.prepared:
        return False
    return state.served_location(writer) == state.desired.locations[writer]


def _has_prepared(job: Json, target: str, state: JaegerState) -> bool:
    if not is_complete(job):
        return False
    # The Go operator's Job does not say what it prepared. It counts only for the first storage that we see.
    if annotation(job, names.INHERITED) and not state.record.prepared:
        return True
    return annotation(job, TARGET) == target


def _is_for_other_settings(job: Json, wanted: Json) -> bool:
    return any(annotation(job, key) != annotation(wanted, key) for key in (TARGET, REQUEST))


@dataclass(frozen=True)
class _DeleteFailedJob(Action):
    """Deletes the Job, so that the next run tries again, and fails this run."""

    job: Json

    def vet(self, context: Context, live: Live) -> None:
        """Saves the end of the Job's log, which goes with the Job."""
        context.scratch[self.target] = self._end_of_the_log(live)

    def perform(self, context: Context) -> None:
        context.client.delete(self.job)
        Fail.because(f"{self.target} failed: {self.reason}{context.scratch[self.target]}").perform(context)

    def _end_of_the_log(self, live: Live) -> str:
        pods = [pod for pod in live.of_kind(POD, Ref.of(self.job).namespace, names.KIND) if selects(self.job, pod)]
        if not pods:
            return ""
        pod = pods[-1]
        lines = last_log_lines(live.client, Ref.of(pod), pod["spec"]["containers"][0]["name"])
        return f"\nThe last lines of its log:\n{lines}" if lines else ""

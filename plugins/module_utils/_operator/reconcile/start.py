"""The start of a reconcile: from custom resources to the manifests of a run."""

from __future__ import annotations

import time
from dataclasses import replace

from ..._core.errors import DaytwoError, InvalidInput, Refusal, Unreachable
from ..._core.footprints import later_rivals
from ..._core.objects import Json, Ref, dig, digest
from ..._core.resources import Manifests
from ..._engine.context import Context
from ..._engine.operated.listings import EXPECTS_WORK, SOLE_RESOURCE
from ..._engine.record import Record, record_ref
from ..._jaeger.model.observation import IDENTITY_IN_MEMORY
from ..._jaeger.sidecars.cluster_view import confine_views
from ..._kube import connection
from ..._kube.api_types import SECRET
from ..._kube.client import ApiError, Client
from ..._kube.live import Live
from ..._kube.workloads import is_terminating
from ..._playbooks.runs import StartRun
from ..catalog import FINALIZER, NAME, SERVED, SWEEP
from ..settings import shared_namespaces
from . import deletion, installations, orphaning
from .acceptance import Acceptance, acceptance_of, has_spec_of
from .adoption import adoption_by
from .annotations import RELEASE, Requests
from .findings import Findings
from .job import Job
from .manifests import as_manifest, checked_manifests
from .reporting import note_as_begun

_ATTEMPT_SECONDS = 600
# The others decide from what they read whether a daemon may restart, so each of their looks is a fresh one.
_WITHOUT_GATES = ("elasticweb", "jaeger")
_NOTHING = Manifests([], [], "", [])


class StartReconcile(StartRun):
    options = {
        **connection.OPTIONS,
        "job": {"type": "dict", "required": True},
        "expects_work": {"type": "bool", "default": False},
    }

    def needs_valid_specs(self, params: Json) -> bool:
        return not params["job"].get("finalizing")

    def run(self, context: Context) -> Json:
        job = Job(**context.params["job"])
        _tell_the_steps(job, context)
        bodies = _read_resources(job, context.client)
        context.look_for_secrets(as_manifest(body) for body in bodies.values())
        everyone = [Findings(name=name, body=bodies.get(name, {})) for name in job.names]

        manifests = _manifests_for_the_steps(job, everyone, context)
        started = self.begin(manifests, context)
        in_the_run = [findings for findings in everyone if findings.is_in_the_run]
        context.memory.put("findings", [vars(findings) for findings in everyone])
        context.memory.put("attempt", _attempt(in_the_run))
        if job.holder:
            context.memory.put("holder", job.holder)
        return {
            **started,
            "sweep": job.kind == SWEEP.name and any(not findings.is_left_alone for findings in in_the_run),
            **_consent_variables(in_the_run),
        }


def _tell_the_steps(job: Job, context: Context) -> None:
    memory = context.memory
    settings = job.settings
    memory.put("job", vars(job))
    memory.put("started", time.time())
    memory.put("steps", [])
    if SERVED[job.kind].component in _WITHOUT_GATES and not job.finalizing:
        memory.put(EXPECTS_WORK, context.params["expects_work"])
        if not job.is_shared and job.kind != SWEEP.name:
            memory.put(SOLE_RESOURCE, job.refs[0])
    memory.put(IDENTITY_IN_MEMORY, installations.own_identity(settings))
    memory.put("another run sweeps", job.kind != SWEEP.name)
    confine_views(settings["watch-namespace"], shared_namespaces(settings), context)


def _read_resources(job: Job, client: Client) -> dict[str, Json]:
    """Reads the job's resources by name, without those that are gone, or going, by now."""
    api = SERVED[job.kind].api
    if job.is_shared:
        bodies = [body for body in client.items(api, job.namespace) if Ref.of(body).name in job.names]
    else:
        only_one = client.get(api, job.namespace, job.names[0])
        bodies = [only_one] if only_one else []
    return {Ref.of(body).name: body for body in bodies if is_terminating(body) == job.finalizing}


def _consent_variables(in_the_run: list[Findings]) -> Json:
    """Turns the resources' annotations into the variables that the steps know. Each entry names what it is for."""
    variables: dict[str, list[str]] = {"adopt": [], "confirm_delete": [], "confirm_change": [], "confirm_wipe": []}
    for findings in in_the_run:
        requests = Requests(findings.body)
        handle = Ref.of(findings.body).handle
        variables["adopt"] += findings.adopt
        variables["confirm_wipe"] += requests.disks_to_wipe
        if requests.confirms_deletion:
            variables["confirm_delete"].append(handle)
        if requests.confirms_change:
            variables["confirm_change"].append(handle)
    return dict(variables)


def _manifests_for_the_steps(job: Job, everyone: list[Findings], context: Context) -> Manifests:
    """Decides what the steps are given. A resource that is refused is left out, and the others go on."""
    live = context.look(job.refs)
    by_name = {}
    errors = {}
    for findings, ref in zip(everyone, job.refs, strict=True):
        context.reports.send(turn=ref)
        try:
            by_name[ref.name] = _manifests_of_one(job, findings, live, context)
        except Unreachable:
            raise
        except DaytwoError as error:
            errors[str(ref)] = context.safe_text(error)
            findings.is_invalid = isinstance(error, InvalidInput | Refusal) and not job.finalizing
    context.memory.put("errors", errors)
    if not job.is_shared:
        return by_name.get(job.names[0], _NOTHING)

    resources = [body for manifests in by_name.values() for body in manifests.resources]
    together = Manifests(resources, [], job.namespace, [], are_checked=True)
    return _without_rivals(job, together, everyone)


def _without_rivals(job: Job, together: Manifests, everyone: list[Findings]) -> Manifests:
    """Two resources that want the same object would be written side by side, so the later one waits for its own run."""
    kind = SERVED[job.kind].kind
    if not kind:
        return together
    needs = {resource.name: kind.needs(resource) for resource in together.typed(kind.name, kind.declaration)}
    rivals = later_rivals(needs)
    for findings in everyone:
        if findings.name in rivals:
            findings.needs_its_own_run = True
    return replace(together, resources=[body for body in together.resources if Ref.of(body).name not in rivals])


def _manifests_of_one(job: Job, findings: Findings, live: Live, context: Context) -> Manifests:
    """Decides what the steps are given of one resource. What else it learns on the way goes into `findings`."""
    body = findings.body
    if not body:
        return _NOTHING
    ref = Ref.of(body)
    requests = Requests(body)
    findings.is_run_by_another = installations.is_run_by_another(body, job.settings, live)
    # The steps would adopt an object, or wipe a disk, for whichever resource of the run wanted it.
    findings.needs_its_own_run = job.is_shared and bool(requests.to_adopt or SERVED[ref.kind].is_ceph_cluster)
    if not findings.is_in_the_run:
        return _NOTHING

    if not job.finalizing and ref.kind != SWEEP.name:
        _restore_the_finalizer(body, context.client)
    findings.is_left_alone = requests.is_released or bool(requests.unclear_release)
    if requests.unclear_release:
        raise Refusal(f"nothing is done: {requests.unclear_release}")
    if requests.is_released or ref.kind == SWEEP.name:
        return _NOTHING

    existing = live.owned(ref, SECRET)
    record = Record.among(existing, ref)
    findings.acceptance = acceptance_of(body, existing.get(record_ref(ref)), record)
    if job.finalizing or findings.acceptance != Acceptance.ACCEPTED:
        existing |= live.owned(ref, *SERVED[ref.kind].children)
        findings.name_was_free = not existing
    findings.spec_was_recorded = has_spec_of(record, body)
    if job.finalizing:
        return _to_delete(findings, existing, record, context)
    return _to_apply(job, findings, record, live, context)


def _restore_the_finalizer(body: Json, client: Client) -> None:
    """ansible-operator adds it only with an event, and the loss of a finalizer is none."""
    metadata = body["metadata"]
    finalizers = metadata.get("finalizers", [])
    if FINALIZER in finalizers:
        return
    changes = {"finalizers": [*finalizers, FINALIZER], "resourceVersion": metadata["resourceVersion"]}
    try:
        client.patch(body, {"metadata": changes}, NAME)
    except ApiError as error:
        if error.status != 409:  # the next reconcile tries again
            raise


def _to_apply(job: Job, findings: Findings, record: Record, live: Live, context: Context) -> Manifests:
    ref = Ref.of(findings.body)
    _prepare_for_orphaning(job, findings, live)
    if not findings.body:
        return _NOTHING
    manifests = checked_manifests(findings.body, context)
    findings.warnings += [context.safe_text(warning) for warning in manifests.warnings]
    if job.is_shared and findings.name_was_free and context.params["expects_work"]:
        # The run may be ended for a neighbour's sake, and what it has made by then must count as this resource's.
        findings.body = note_as_begun(findings.body, context.client)
    adoption = adoption_by(findings.body, record, live)
    findings.adopt = adoption.entries
    findings.adoption_remedy = adoption.remedy
    findings.steps_heal = SERVED[ref.kind].is_ceph_cluster and findings.spec_was_recorded and not record.deleting
    return replace(manifests, are_accepted=findings.steps_heal)


def _prepare_for_orphaning(job: Job, findings: Findings, live: Live) -> None:
    if job.is_shared and orphaning.is_among_those_with_a_dependant(findings.body, live):
        return
    try:
        is_new = orphaning.ensure_dependant(findings.body, live.client)
    except ApiError as error:
        findings.warnings.append(f"a deletion with --cascade=orphan could go unnoticed, so use {RELEASE}: {error}")
        return
    # A deletion that came just before the dependant must not find the resource accepted.
    if is_new and not _read_resources(replace(job, names=[findings.name]), live.client):
        findings.body = {}


def _to_delete(findings: Findings, existing: dict[Ref, Json], record: Record, context: Context) -> Manifests:
    body = findings.body
    ref = Ref.of(body)
    client = context.client
    this_deletion = deletion.Deletion(
        body=body,
        acceptance=Acceptance(findings.acceptance),
        existing=existing,
        record=record,
        is_orphaning=orphaning.is_orphaning(body, client),
        namespace_is_going=deletion.namespace_is_going(ref.namespace, client),
        definition_is_going=deletion.definition_is_going(SERVED[ref.kind], client),
    )
    findings.is_orphaning = this_deletion.is_orphaning
    findings.namespace_is_going = this_deletion.namespace_is_going
    findings.had_record = record.exists
    findings.why_nothing_is_taken = deletion.why_nothing_is_taken(this_deletion)
    if findings.why_nothing_is_taken:
        return _NOTHING
    # The spec as it is now, unchecked: a request to preserve counts even if that spec was never accepted.
    return Manifests([as_manifest(body)], [], ref.namespace, [])


def _attempt(in_the_run: list[Findings]) -> str:
    """Names the current attempt, which changes with each edit of a resource and as time passes.

    What a task tries once, such as a look at the disks, the operator tries once in each attempt.
    """
    keys = ("uid", "generation", "annotations")
    state = [dig(findings.body, "metadata", key) for findings in in_the_run for key in keys]
    return digest([*state, time.time() // _ATTEMPT_SECONDS])

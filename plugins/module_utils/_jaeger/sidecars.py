"""One sweep over the cluster's Deployments, which gives each the agent that it asks for and no other."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from .._core.errors import DaytwoError, Unreachable
from .._core.objects import Json, Ref, dig, labels_of, present
from .._engine.context import MANIFEST_OPTIONS, Context, Operation
from .._engine.plan import Action, Outcome, module_result
from .._engine.record import Record
from .._kube.api_types import CLAIM, SECRET
from .._kube.client import ApiError
from .._kube.disruption import RESTART
from .._kube.live import Live
from . import injection, names, openshift, pods
from .agent import reports_to
from .injection import ASK, INJECTED, NOTE
from .survey import SHARING_OPTION, Survey

# Not the manager that applies ordinary objects, whose next apply would remove the sidecar.
_MANAGER = "daytwo-sidecar"
_ATTEMPTS = 5


def foresee(instance: Ref, sidecar: Json | None, context: Context) -> None:
    """Check mode stores no record, so it tells the sweep what the record would say."""
    context.memory.put("sidecars", {**context.memory.get("sidecars", {}), instance.handle: sidecar})


@dataclass(frozen=True)
class Rewrite(Action):
    live: Json
    pod: Json
    instance: Ref | None = None
    note: Json = field(default_factory=dict)

    def with_its_effect(self) -> Rewrite:
        before, after = self.sides()
        restarts = before != after and dig(self.live, "spec", "replicas", default=1)
        return replace(self, reason="; ".join(filter(None, [self.reason, RESTART]))) if restarts else self

    def perform(self, context: Context) -> None:
        metadata = {
            "resourceVersion": self.live["metadata"]["resourceVersion"],
            "labels": {INJECTED: self.instance and names.fitted(self.instance.name)},
            "annotations": {NOTE: json.dumps(self.note, sort_keys=True) if self.instance else None},
        }
        context.client.patch(self.live, {"metadata": metadata, "spec": {"template": {"spec": self.pod}}}, _MANAGER)

    def sides(self) -> tuple[Json, Json]:
        def shown(pod: Json) -> Json:
            return present({key: pod.get(key) for key in self.pod} | {"containers": [*map(present, pod["containers"])]})

        return shown(injection.pod_of(self.live)), shown(self.pod)


def _is_ours(deployment: Json, survey: Survey) -> bool:
    """Not another operator's sidecar, and not one that was written by hand."""
    agent, label = injection.agent_in(deployment), labels_of(deployment).get(INJECTED)
    if note := injection.note_of(deployment):
        return survey.can_see(note.get("instance", ""))
    if not (agent and label):
        return not agent and label in (None, *(names.fitted(each.name) for each in survey.sidecars))
    return any(reports_to(instance, Ref.of(deployment).namespace, agent) for instance in survey.sidecars)


def _open_to(deployment: Ref, survey: Survey) -> list[Ref]:
    """An instance's author chooses the agent's image and volumes, and with them reads the pod's Secrets."""
    return [each for each in survey.sidecars if each.namespace in (deployment.namespace, *survey.shared)]


def _not_shared(instance: Ref) -> str:
    return (
        f"the namespace of {instance} is not a shared one. To share it, "
        f"add -e jaeger_shared_namespaces={instance.namespace}, or name it in the operator's setting shared-namespaces"
    )


def _has_agent_of(instance: Ref, deployment: Json) -> bool:
    if note := injection.note_of(deployment):
        return bool(note.get("instance") == instance.handle)
    agent = injection.agent_in(deployment)
    return bool(agent and reports_to(instance, Ref.of(deployment).namespace, agent))


def decide(deployment: Json, asked: str, survey: Survey) -> Outcome:
    outcome = Outcome(ref := Ref.of(deployment))
    if not _is_ours(deployment, survey):
        return outcome
    current = injection.note_of(deployment).get("instance")
    instances = _open_to(ref, survey)
    closed = sorted(survey.sidecars.keys() - instances)
    if asked and (source := next((each for each in closed if _has_agent_of(each, deployment)), None)):
        outcome.warnings.append(f"its agent is left as it is: {_not_shared(source)}")
        return outcome
    choices = injection.candidates(asked, ref.namespace, instances) if asked else []
    # A second instance does not take the agent from a Deployment that has one.
    choices = [each for each in choices if each.handle == current] or choices
    if len(choices) == 1:
        return _inject(outcome, deployment, choices[0], survey)
    if asked and survey.sidecars:
        found = f"could be {' or '.join(each.handle for each in choices)}" if choices else "is no instance open to it"
        elsewhere = [] if choices else injection.candidates(asked, ref.namespace, closed)
        hint = f"; {_not_shared(elsewhere[0])}" if len(elsewhere) == 1 else ""
        outcome.warnings.append(f"it gets no agent: '{asked}' in its annotation {ASK} {found}{hint}")
    if current or (not choices and INJECTED in labels_of(deployment)):
        pod = injection.without_sidecar(deployment)
        outcome.actions.append(Rewrite("remove", f"the agent from {ref}", "", deployment, pod).with_its_effect())
        for record in survey.records.values():
            outcome.actions += record.remember(f"that {ref} has no agent", **{_attempt_key(deployment): None})
    return outcome


def _attempt_key(deployment: Json) -> str:
    return f"injected-{dig(deployment, 'metadata', 'uid')}"


def _inject(outcome: Outcome, deployment: Json, instance: Ref, survey: Survey) -> Outcome:
    pod, note = injection.with_sidecar(deployment, instance, survey.sidecars[instance], survey.provided(deployment))
    agent, wanted = injection.agent_in(deployment), pod["containers"][-1]
    if agent and note == injection.note_of(deployment):
        if any(agent.get(key) != wanted[key] for key in ("image", "args")):
            outcome.warnings.append(
                "someone changed its agent, which is left as it is; the Go operator's webhook does so"
            )
        return outcome
    owners = [each for each in dig(deployment, "metadata", "ownerReferences", default=()) if each.get("controller")]
    record, key = survey.records.get(instance, Record(instance)), _attempt_key(deployment)
    if owners and record.get(key) == note["digest"]:
        outcome.warnings.append(
            f"its owner, {owners[0]['kind']} {owners[0]['name']}, undid the agent, so it is not injected again; "
            "add the agent to that object"
        )
        return outcome
    if obstacles := "; ".join(_obstacles(outcome.ref.namespace, pod, note, survey)):
        outcome.warnings.append(f"it is left as it is, since its pods might not start with the agent: {obstacles}")
        return outcome
    verb, target = ("update", "in") if agent else ("add", "to")
    rewrite = Rewrite(verb, f"the agent {target} {outcome.ref}", f"for {instance}", deployment, pod, instance, note)
    outcome.actions.append(rewrite.with_its_effect())
    if owners:
        outcome.actions += record.remember(f"that {outcome.ref} was given an agent", **{key: note["digest"]})
    return outcome


def _obstacles(namespace: str, pod: Json, note: Json, survey: Survey) -> Iterator[str]:
    """What the agent brings along, and the Deployment's namespace lacks."""
    volumes = [each for each in pod["volumes"] if each["name"] in note.get("volumes", ())]
    sources = pods.inputs(namespace, {"volumes": volumes, "containers": []})
    needed = [ref for ref, is_needed in sources.items() if is_needed and ref.name != openshift.EVERY_NAMESPACES_CA]
    claims = filter(None, (dig(each, "persistentVolumeClaim", "claimName") for each in volumes))
    needed += [Ref(CLAIM.kind, namespace, name) for name in claims]
    needed += [Ref(SECRET.kind, namespace, name) for name in note.get("imagePullSecrets", ())]
    for ref in needed:
        body = survey.read(ref)
        if body is None:
            yield f"this user may not read {ref}"
        elif not body:
            yield f"{ref} does not exist"
        elif lacking := pods.keys_read(ref, volumes).difference(body.get("data") or (), body.get("binaryData") or ()):
            yield f"{ref} has no key {min(lacking)}"


def decide_if_readable(deployment: Json, asked: str, survey: Survey) -> Outcome:
    """Anyone can write the note on a Deployment of theirs, and that must not stop the sweep for the others."""
    try:
        return decide(deployment, asked, survey)
    except (AttributeError, LookupError, TypeError):
        warning = f"it is left as it is: its annotation {NOTE}, or its instance's record, is damaged"
        return Outcome(Ref.of(deployment), warnings=[warning])


def _decide_if_certain(deployment: Json, asked: str, survey: Survey) -> Outcome:
    if doubt := survey.doubt_about(deployment, asked):
        return Outcome(Ref.of(deployment), warnings=[f"it is left as it is: {doubt}"])
    return decide_if_readable(deployment, asked, survey)


def sweep(context: Context, live: Live) -> list[Outcome]:
    if context.memory.get("another run sweeps"):
        return []
    survey = Survey(context, live)
    return [_decide_if_certain(deployment, asked, survey) for deployment, asked in survey.deployments()]


class Sweep(Operation):
    """Needs no Lease: each write names the version of the Deployment that it was decided on."""

    options = {**MANIFEST_OPTIONS, **SHARING_OPTION}
    is_step = True

    def needs_valid_specs(self, params: Json) -> bool:
        return False

    def run(self, context: Context) -> Json:
        results: dict[Ref, Outcome] = {}
        for attempts_left in reversed(range(_ATTEMPTS)):
            planned = sweep(context, context.look([]))
            settled = [_carry_out(plan, results, context, attempts_left) for plan in planned]
            if all(settled):
                break
        return module_result(list(results.values()), context)


def _carry_out(plan: Outcome, results: dict[Ref, Outcome], context: Context, attempts_left: int) -> bool:
    outcome = results.setdefault(plan.ref, Outcome(plan.ref))
    outcome.warnings = plan.warnings
    try:
        for action in plan.actions if not outcome.error else ():
            if not context.check_mode:
                action.perform(context)
            outcome.actions.append(action)
            context.say(f"{'would ' if context.check_mode else ''}{action}")
    except Unreachable:
        raise
    except DaytwoError as error:
        if isinstance(error, ApiError) and error.status in (404, 409) and attempts_left:
            return False
        outcome.error = context.safe_text(error)
    return True

"""What to do about one Deployment's agent: add it, update it, remove it, or leave it and say why."""

from __future__ import annotations

from collections.abc import Iterator

from ..._core.objects import Json, Ref, dig, labels_of
from ..._engine.plan import Action, Outcome
from ..._kube.api_types import CLAIM, SECRET
from .. import names
from ..objects.agent import reports_to
from ..openshift.certificates import CA_IN_EVERY_NAMESPACE
from ..pods import inputs
from ..pods.volumes import claim_names
from ..record.jaeger import JaegerRecord
from . import injection
from .asking import ASK, INJECTED, NOTE
from .cluster_view import ClusterView
from .injection import Injection
from .rewrite import RewritePod


def decide_if_readable(deployment: Json, asked: str, view: ClusterView) -> Outcome:
    """Decides, or warns of a damaged note. Anyone can write one, and that must not stop the sweep for the others."""
    try:
        return decide(deployment, asked, view)
    except (AttributeError, LookupError, TypeError):
        return _only_warn(
            deployment, f"it is left as it is: its annotation {NOTE}, or its instance's record, is damaged"
        )


def decide(deployment: Json, asked: str, view: ClusterView) -> Outcome:
    ref = Ref.of(deployment)
    if not _is_ours_to_change(deployment, view):
        return Outcome(ref)

    closed_instances = _instances_closed_to(ref, view)
    if asked:
        for instance in closed_instances:
            if _has_agent_of(instance, deployment):
                return _only_warn(deployment, f"its agent is left as it is: {_not_shared(instance)}")

    choices = _instances_to_choose_from(deployment, asked, view)
    if len(choices) == 1:
        return _inject(deployment, choices[0], view)

    outcome = Outcome(ref)
    if asked and view.sidecars:
        outcome.warnings.append(_why_it_gets_no_agent(ref, asked, choices, closed_instances))
    if _has_agent_to_remove(deployment, choices):
        outcome.actions += _remove(deployment, view)
    return outcome


def _only_warn(deployment: Json, warning: str) -> Outcome:
    return Outcome(Ref.of(deployment), warnings=[warning])


# Whose agent it has


def _is_ours_to_change(deployment: Json, view: ClusterView) -> bool:
    """Whether the Deployment has no sidecar of another operator's, and none that was written by hand."""
    agent = injection.agent_in(deployment)
    label = labels_of(deployment).get(INJECTED)
    note = injection.note_of(deployment)
    if note:
        return view.watches(note.get("instance", ""))
    if not agent:
        return label is None or any(label == names.truncated(instance.name) for instance in view.sidecars)
    if not label:
        return False
    # The Go operator injected it.
    return any(reports_to(instance, Ref.of(deployment).namespace, agent) for instance in view.sidecars)


def _has_agent_of(instance: Ref, deployment: Json) -> bool:
    note = injection.note_of(deployment)
    if note:
        return bool(note.get("instance") == instance.handle)
    agent = injection.agent_in(deployment)
    return bool(agent and reports_to(instance, Ref.of(deployment).namespace, agent))


# Whose agent it may have


def _is_open_to(deployment: Ref, instance: Ref, view: ClusterView) -> bool:
    """Whether the instance may give this Deployment its agent.

    An instance's author chooses the agent's image and volumes, and with them reads the pod's Secrets.
    """
    return instance.namespace == deployment.namespace or instance.namespace in view.shared_namespaces


def _instances_closed_to(deployment: Ref, view: ClusterView) -> list[Ref]:
    return sorted(instance for instance in view.sidecars if not _is_open_to(deployment, instance, view))


def _instances_to_choose_from(deployment: Json, asked: str, view: ClusterView) -> list[Ref]:
    if not asked:
        return []
    ref = Ref.of(deployment)
    open_instances = [instance for instance in view.sidecars if _is_open_to(ref, instance, view)]
    choices = injection.candidates(asked, ref.namespace, open_instances)
    # A second instance does not take the agent from a Deployment that has one.
    current_handle = injection.note_of(deployment).get("instance")
    current = [instance for instance in choices if instance.handle == current_handle]
    return current or choices


def _why_it_gets_no_agent(deployment: Ref, asked: str, choices: list[Ref], closed_instances: list[Ref]) -> str:
    start = f"it gets no agent: '{asked}' in its annotation {ASK}"
    if choices:
        return f"{start} could be {' or '.join(instance.handle for instance in choices)}"
    if_it_were_shared = injection.candidates(asked, deployment.namespace, closed_instances)
    if len(if_it_were_shared) == 1:
        return f"{start} is no instance open to it; {_not_shared(if_it_were_shared[0])}"
    return f"{start} is no instance open to it"


def _not_shared(instance: Ref) -> str:
    return (
        f"the namespace of {instance} is not a shared one. To share it, "
        f"add -e jaeger_shared_namespaces={instance.namespace}, or name it in the operator's setting shared-namespaces"
    )


# Removing


def _has_agent_to_remove(deployment: Json, choices: list[Ref]) -> bool:
    """Whether an agent must go, given that there is no single instance to choose."""
    if injection.note_of(deployment).get("instance"):
        return True
    # The Go operator's agent stays while it may be that of one of the choices.
    return not choices and INJECTED in labels_of(deployment)


def _remove(deployment: Json, view: ClusterView) -> list[Action]:
    ref = Ref.of(deployment)
    rewrite = RewritePod("remove", f"the agent from {ref}", "", deployment, injection.without_sidecar(deployment))
    actions: list[Action] = [rewrite.with_restart_in_its_reason()]
    for record in view.records.values():
        actions += record.forget_injection(f"that {ref} has no agent", deployment)
    return actions


# Injecting


def _inject(deployment: Json, instance: Ref, view: ClusterView) -> Outcome:
    ref = Ref.of(deployment)
    provided = view.variables_from_env_from(deployment)
    wanted = injection.with_sidecar(deployment, instance, view.sidecars[instance], provided)
    agent = injection.agent_in(deployment)

    if agent and wanted.note == injection.note_of(deployment):
        if _was_edited(agent, wanted):
            warning = "someone changed its agent, which is left as it is; the Go operator's webhook does so"
            return _only_warn(deployment, warning)
        return Outcome(ref)

    record = view.records.get(instance, JaegerRecord(instance))
    controller = _controller_of(deployment)
    if controller and record.was_injected(deployment, wanted.note["digest"]):
        warning = (
            f"its owner, {controller['kind']} {controller['name']}, undid the agent, so it is not injected again; "
            "add the agent to that object"
        )
        return _only_warn(deployment, warning)

    lacks = "; ".join(_what_the_namespace_lacks(ref.namespace, wanted, view))
    if lacks:
        return _only_warn(deployment, f"it is left as it is, since its pods might not start with the agent: {lacks}")

    verb = "update" if agent else "add"
    target = f"the agent in {ref}" if agent else f"the agent to {ref}"
    rewrite = RewritePod(verb, target, f"for {instance}", deployment, wanted.pod, instance, wanted.note)
    outcome = Outcome(ref)
    outcome.actions.append(rewrite.with_restart_in_its_reason())
    if controller:
        outcome.actions += record.remember_injection(
            f"that {ref} was given an agent", deployment, wanted.note["digest"]
        )
    return outcome


def _was_edited(agent: Json, wanted: Injection) -> bool:
    wanted_agent = wanted.pod["containers"][-1]
    return any(agent.get(field) != wanted_agent[field] for field in ("image", "args"))


def _controller_of(deployment: Json) -> Json | None:
    owners: list[Json] = dig(deployment, "metadata", "ownerReferences", default=[])
    return next((owner for owner in owners if owner.get("controller")), None)


def _what_the_namespace_lacks(namespace: str, wanted: Injection, view: ClusterView) -> Iterator[str]:
    """Yields what is missing of the Secrets, ConfigMaps and claims that the agent brings along."""
    added_volumes = [volume for volume in wanted.pod["volumes"] if volume["name"] in wanted.note.get("volumes", ())]
    for ref in _needed_by_the_agent(namespace, added_volumes, wanted.note.get("imagePullSecrets", [])):
        body = view.read(ref)
        if body is None:
            yield f"this user may not read {ref}"
        elif not body:
            yield f"{ref} does not exist"
        else:
            missing_keys = inputs.keys_read(ref, added_volumes) - _keys_of(body)
            if missing_keys:
                yield f"{ref} has no key {min(missing_keys)}"


def _needed_by_the_agent(namespace: str, volumes: list[Json], pull_secrets: list[str]) -> list[Ref]:
    sources = inputs.of_pod(namespace, {"volumes": volumes, "containers": []})
    needed = [ref for ref, is_needed in sources.items() if is_needed and ref.name != CA_IN_EVERY_NAMESPACE]
    needed += [Ref(CLAIM.kind, namespace, name) for name in claim_names(volumes)]
    needed += [Ref(SECRET.kind, namespace, name) for name in pull_secrets]
    return needed


def _keys_of(body: Json) -> set[str]:
    return {*dig(body, "data", default=()), *dig(body, "binaryData", default=())}

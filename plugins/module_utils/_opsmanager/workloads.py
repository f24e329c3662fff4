"""What the StatefulSets and Services of all three parts have in common."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from .._core.errors import Refusal, did_you_mean
from .._core.objects import Json, Ref, annotation, dig, digest, labels_of, merged, present
from .._engine.actions import Delete
from .._engine.converge import applies, prunes
from .._engine.plan import Action
from .._kube.api_types import SERVICE, STATEFUL_SET
from .._kube.ownership import owner_labels
from .._kube.workloads import REVISION_LABEL, is_terminating, pod_is_ready
from . import claims
from .clusters import SET_LABEL
from .names import USER_ID
from .overrides import overridden
from .spec_shared import StatefulSetOverride
from .state import Site, State

TEMPLATE = "daytwo.io/template"
CONFINED = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}


def literal(text: object) -> str:
    """Kubernetes would expand $(NAME) in arguments and variables."""
    return (str(text).lower() if isinstance(text, bool) else str(text)).replace("$", "$$")


def variables(values: Mapping[str, object]) -> list[Json]:
    return [{"name": name, "value": literal(value)} for name, value in values.items()]


def from_field(name: str, path: str) -> Json:
    return {"name": name, "valueFrom": {"fieldRef": {"fieldPath": path}}}


def mount(volume: str, path: str, sub_path: str = "") -> Json:
    return {"name": volume, "mountPath": path, **present({"subPath": sub_path})}


def secret_volume(volume: str, secret: str, **options: object) -> Json:
    return {"name": volume, "secret": {"secretName": secret, "defaultMode": 0o440, **options}}


def selector(service: str) -> dict[str, str]:
    return {"app": service, "controller": "mongodb-enterprise-operator"}


def service(state: State, name: str, part: str, ports: Mapping[str, int], **spec: object) -> Json:
    listed = [{"name": port_name, "port": port, "targetPort": port} for port_name, port in ports.items()]
    return state.build(SERVICE, name, part, spec={"ports": listed, **spec})


def stateful_set(
    state: State, site: Site[Any], service_name: str, spec: Json, overrides: Iterable[StatefulSetOverride]
) -> Json:
    labels = {**selector(service_name), SET_LABEL: site.stateful_set}
    owner = owner_labels(state.ref, site.own_part)
    apart = {"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {SET_LABEL: site.stateful_set}}}
    # OpenShift chooses the user itself.
    user = {} if site.cluster.is_openshift else {"runAsUser": USER_ID, "fsGroup": USER_ID}
    pod = {
        "securityContext": {
            "runAsNonRoot": True,
            "fsGroupChangePolicy": "OnRootMismatch",
            "seccompProfile": {"type": "RuntimeDefault"},
            **user,
        },
        "affinity": {
            "podAntiAffinity": {
                "preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 100, "podAffinityTerm": apart}]
            }
        },
        **state.images.pod_fields(),
    }
    common = {"serviceName": service_name, "selector": {"matchLabels": labels}, "template": {"spec": pod}}
    body = state.build(STATEFUL_SET, site.stateful_set, site.own_part, spec=merged(common, spec))
    for override in overrides:
        body = overridden(body, {"metadata": override.metadata.as_json(), "spec": override.spec})
    _refuse_strangers(body, spec)
    owned = {"metadata": {"labels": owner}}
    templates = [merged(claim, owned) for claim in body["spec"].get("volumeClaimTemplates", ())]
    ours = {"template": {"metadata": {"labels": labels | owner}}, **present({"volumeClaimTemplates": templates})}
    return merged(body, {**owned, "spec": ours})


def _refuse_strangers(body: Json, own_spec: Json) -> None:
    for key in ("containers", "initContainers"):
        ours = [container["name"] for container in own_spec["template"]["spec"][key]]
        for container in body["spec"]["template"]["spec"][key]:
            if not container.get("image"):
                hint = did_you_mean(container["name"], ours) or f"; there are {', '.join(ours)}"
                raise Refusal(
                    f"the override of {Ref.of(body)} has no image for the new {key[:-1]} {container['name']}{hint}"
                )


def as_applied(wanted: Iterable[Json], site: Site[Any]) -> list[Json]:
    """A StatefulSet keeps the claim templates that it has, and marks its pods with their template."""

    def finished(body: Json) -> Json:
        mark = {"metadata": {"annotations": {TEMPLATE: digest(body["spec"]["template"])}}}
        return merged(claims.with_existing_templates(body, site.live), {"spec": {"template": mark}})

    return [finished(body) if body["kind"] == "StatefulSet" else body for body in wanted]


def writes(wanted: list[Json], site: Site[Any]) -> list[Action]:
    existing = {ref: body for ref, body in site.cluster.existing.items() if not is_terminating(body)}
    finished = as_applied(wanted, site)
    return site.cluster.there([*applies(finished, existing), *prunes(finished, existing, site.own_part)])


def growth(wanted: list[Json], site: Site[Any]) -> list[Action]:
    return [each for body in wanted if body["kind"] == "StatefulSet" for each in claims.growth(body, site.cluster)]


def container_state(pod: Json | None, name: str) -> Json:
    statuses = dig(pod, "status", "containerStatuses", default=())
    return next((each for each in statuses if each["name"] == name), {})


def runs(pod: Json | None, container: str) -> bool:
    return dig(container_state(pod, container), "state", "running") is not None and not is_terminating(pod or {})


def is_stranded(pod: Json) -> bool:
    """On a node that has gone silent, its containers keep the state that they last had."""
    statuses = dig(pod, "status", "containerStatuses", default=())
    return not pod_is_ready(pod) and all(each.get("ready") for each in statuses)


def is_seen(live: Json | None) -> bool:
    """Its controller would make a new pod from the current template."""
    return live is not None and dig(live, "status", "observedGeneration") == live["metadata"]["generation"]


def is_outdated(pod: Json, wanted: Json, live: Json | None) -> bool:
    template = annotation(wanted["spec"]["template"], TEMPLATE)
    # Until a change is written, the StatefulSet's revision is of the template that is being left.
    is_written = annotation(dig(live, "spec", "template"), TEMPLATE) == template
    revision = dig(live, "status", "updateRevision") if is_seen(live) and is_written else None
    return annotation(pod, TEMPLATE) != template or revision not in (None, labels_of(pod).get(REVISION_LABEL))


def restart(pod: Json, reason: str) -> Action:
    return Delete("restart", str(Ref.of(pod)), reason, pod)


def revival(pod: Json) -> Action:
    return restart(pod, "it does not run as it is")


def if_still_down(revivals: list[Action]) -> list[Action]:
    """As foreseen before the change that may mend the pods is written."""
    return [replace(each, reason="", only_if="it still does not run by then") for each in revivals]

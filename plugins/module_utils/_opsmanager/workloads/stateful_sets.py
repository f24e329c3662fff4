"""Building what the StatefulSets and Services of all three parts have in common."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from ..._core.errors import Refusal, did_you_mean
from ..._core.objects import Json, Ref, merged
from ..._kube.api_types import SERVICE, STATEFUL_SET
from ..._kube.ownership import owner_labels
from ..model.state import OpsManagerState
from ..model.workload import Workload
from ..names import STATEFUL_SET_LABEL, USER_ID
from ..spec.shared import StatefulSetOverride
from .overrides import overridden


def selector(service_name: str) -> dict[str, str]:
    return {"app": service_name, "controller": "mongodb-enterprise-operator"}


def service(state: OpsManagerState, name: str, part: str, ports: Mapping[str, int], **spec: object) -> Json:
    listed = [{"name": port_name, "port": port, "targetPort": port} for port_name, port in ports.items()]
    return state.build(SERVICE, name, part, spec={"ports": listed, **spec})


def stateful_set(
    state: OpsManagerState,
    workload: Workload[Any],
    service_name: str,
    spec: Json,
    overrides: Iterable[StatefulSetOverride],
) -> Json:
    """Builds a StatefulSet from the common settings, then the part's own `spec`, then the user's overrides."""
    selector_labels = {**selector(service_name), STATEFUL_SET_LABEL: workload.name}
    common = {
        "serviceName": service_name,
        "selector": {"matchLabels": selector_labels},
        "template": {"spec": _common_pod_spec(state, workload)},
    }
    body = state.build(STATEFUL_SET, workload.name, workload.part_label, spec=merged(common, spec))
    for override in overrides:
        body = overridden(body, {"metadata": override.metadata.as_json(), "spec": override.spec})
    _refuse_containers_without_image(body, spec)
    return _with_our_labels(body, selector_labels, owner_labels(state.ref, workload.part_label))


def _common_pod_spec(state: OpsManagerState, workload: Workload[Any]) -> Json:
    security: Json = {
        "runAsNonRoot": True,
        "fsGroupChangePolicy": "OnRootMismatch",
        "seccompProfile": {"type": "RuntimeDefault"},
    }
    # OpenShift chooses the user itself.
    if not workload.cluster.is_openshift:
        security |= {"runAsUser": USER_ID, "fsGroup": USER_ID}
    on_other_nodes = {
        "topologyKey": "kubernetes.io/hostname",
        "labelSelector": {"matchLabels": {STATEFUL_SET_LABEL: workload.name}},
    }
    preferred = [{"weight": 100, "podAffinityTerm": on_other_nodes}]
    return {
        "securityContext": security,
        "affinity": {"podAntiAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": preferred}},
        **state.images.pod_fields(),
    }


def _with_our_labels(body: Json, selector_labels: dict[str, str], owner: dict[str, str]) -> Json:
    """Labels the StatefulSet, its pods and its claims. This comes last, so that no override changes those labels."""
    owned = {"metadata": {"labels": owner}}
    spec: Json = {"template": {"metadata": {"labels": selector_labels | owner}}}
    if claim_templates := body["spec"].get("volumeClaimTemplates", ()):
        spec["volumeClaimTemplates"] = [merged(claim, owned) for claim in claim_templates]
    return merged(body, {**owned, "spec": spec})


def _refuse_containers_without_image(body: Json, own_spec: Json) -> None:
    """Refuses an override that adds a container with no image, which is likely a misspelt name of one of ours."""
    for key in ("containers", "initContainers"):
        ours = [container["name"] for container in own_spec["template"]["spec"][key]]
        for container in body["spec"]["template"]["spec"][key]:
            if container.get("image"):
                continue
            kind = key.removesuffix("s")
            hint = did_you_mean(container["name"], ours) or f"; there are {', '.join(ours)}"
            raise Refusal(f"the override of {Ref.of(body)} has no image for the new {kind} {container['name']}{hint}")

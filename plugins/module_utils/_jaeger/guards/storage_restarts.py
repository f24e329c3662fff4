"""What a write to a provisioned Elasticsearch or Kafka makes its operator do to the nodes."""

from __future__ import annotations

from typing import Any, NamedTuple

from ..._core.objects import Json, dig
from ..._kube import drift
from ..._kube.quantities import quantity
from ..instance import ECK

_RESTARTS = "its operator restarts its nodes"


class Effect(NamedTuple):
    # Empty if every node goes on running.
    text: str = ""
    loses_traces: bool = False


def effect_of(wanted: Json, live: Json | None) -> Effect:
    """Returns what applying the wanted object does to the nodes that run."""
    if not live or drift.is_current(live, wanted):
        return Effect()
    before = _fields_we_replace(live["spec"], drift.our_view(live, wanted).get("spec", {}))
    after = wanted["spec"]

    if wanted["kind"] == "Elasticsearch" and wanted["apiVersion"] == ECK:
        return _effect_under_eck(before, after)
    if wanted["kind"] == "Elasticsearch":
        return _effect_under_openshift(before, after)
    if wanted["kind"] == "KafkaNodePool":
        return _effect_on_a_node_pool(before, after)
    if wanted["kind"] == "Kafka" and _differs(before.get("kafka"), after["kafka"]):
        return Effect(_RESTARTS)
    return Effect()


# Elasticsearch under ECK


def _effect_under_eck(before: Json, after: Json) -> Effect:
    restarts = _differs(_pod_fields_under_eck(before), _pod_fields_under_eck(after))
    nodes_before = sum(node_set.get("count", 0) for node_set in before["nodeSets"])
    nodes_after = sum(node_set.get("count", 0) for node_set in after["nodeSets"])
    text = _describe(restarts, nodes_before, nodes_after)

    has_claims = all(node_set.get("volumeClaimTemplates") for node_set in before["nodeSets"])
    # Only a restart loses traces: ECK moves the data off a node before it takes the node away.
    if restarts and not has_claims:
        return _loss_for_lack_of_claims(text)
    return Effect(text)


def _pod_fields_under_eck(spec: Json) -> list[Any]:
    """Returns the fields whose change restarts the nodes."""
    fields = [spec.get("version"), spec.get("image")]
    for node_set in spec["nodeSets"]:
        fields += [node_set.get("name"), node_set.get("config"), node_set.get("podTemplate")]
    return fields


# Elasticsearch under OpenShift's operator


def _effect_under_openshift(before: Json, after: Json) -> Effect:
    restarts = _differs(_pod_fields_under_openshift(before), _pod_fields_under_openshift(after))
    nodes_before = sum(group.get("nodeCount", 0) for group in before["nodes"])
    nodes_after = sum(group.get("nodeCount", 0) for group in after["nodes"])
    text = _describe(restarts, nodes_before, nodes_after)

    has_claims = all(dig(group, "storage", "size") for group in before["nodes"])
    stops_any_node = restarts or nodes_after < nodes_before
    if stops_any_node and not has_claims:
        return _loss_for_lack_of_claims(text)
    return Effect(text)


def _pod_fields_under_openshift(spec: Json) -> list[Any]:
    """Returns the fields whose change restarts the nodes. Each node's configuration has the number of masters."""
    masters = {**spec["nodes"][0], "storage": None}
    return [spec.get("nodeSpec"), masters]


# Kafka


def _effect_on_a_node_pool(before: Json, after: Json) -> Effect:
    """Returns the effect of taking back an edit by hand, since our own pool never changes."""
    volumes_before = _volumes_of_pool(before)
    volumes_after = _volumes_of_pool(after)
    changes_roles = set(before.get("roles") or ()) != set(after["roles"])
    restarts = volumes_before != volumes_after or changes_roles
    text = _describe(restarts, before.get("replicas") or 0, after["replicas"])

    keeps_every_volume = volumes_before and volumes_before <= volumes_after
    if not keeps_every_volume:
        return Effect(f"{text}; they give up a volume, with the traces that wait on it", loses_traces=True)
    return Effect(text)


def _volumes_of_pool(spec: Json) -> set[tuple[int, str]]:
    """Returns the id and the type of each volume."""
    return {(volume.get("id"), volume.get("type")) for volume in dig(spec, "storage", "volumes", default=())}


# Comparing and describing


def _fields_we_replace(live: Any, ours: Any) -> Any:
    """Returns the live values of our own fields. The fields of others stay, but a list is replaced as a whole."""
    if isinstance(live, dict) and isinstance(ours, dict):
        return {key: _fields_we_replace(live.get(key), value) for key, value in ours.items()}
    return live


def _differs(before: Any, after: Any) -> bool:
    return bool(_normalised(before) != _normalised(after))


def _normalised(value: Any, is_quantity: bool = False) -> Any:
    """Drops empty fields and parses quantities, since an operator may write either back in its own way."""
    if isinstance(value, dict):
        fields = {}
        for key, item in value.items():
            normalised = _normalised(item, is_quantity or key in ("limits", "requests"))
            if normalised not in (None, "", {}, []):
                fields[key] = normalised
        return fields
    if isinstance(value, list):
        return [_normalised(item) for item in value]
    if is_quantity and value is not None:
        return quantity(value)
    return value


def _describe(restarts: bool, nodes_before: int, nodes_after: int) -> str:
    effects = []
    if restarts:
        effects.append(_RESTARTS)
    if nodes_after < nodes_before:
        effects.append(f"its operator stops {nodes_before - nodes_after} of its {nodes_before} nodes")
    return ", and ".join(effects)


def _loss_for_lack_of_claims(text: str) -> Effect:
    return Effect(f"{text}; they have no claims, so the stored traces can be lost", loses_traces=True)

"""What a write to a provisioned Elasticsearch or Kafka makes its operator do to the nodes."""

from __future__ import annotations

from typing import Any, NamedTuple

from .._core.objects import Json, Ref, dig
from .._kube import drift
from .._kube.pod_specs import quantity
from .instance import ECK

_RESTARTS = "its operator restarts its nodes"


class Effect(NamedTuple):
    """It is empty if every node goes on running."""

    text: str = ""
    loses_traces: bool = False


def effect_of(wanted: Json, live: Json | None) -> Effect:
    if not live or drift.is_current(live, wanted):
        return Effect()
    before, after = _what_we_replace(live["spec"], drift.our_view(live, wanted).get("spec", {})), wanted["spec"]
    if wanted["kind"] == "Elasticsearch":
        return _on_eck(before, after) if wanted["apiVersion"] == ECK else _on_openshift(before, after)
    if wanted["kind"] == "KafkaNodePool":
        return _on_a_pool(before, after)
    is_a_kafka = wanted["kind"] == "Kafka"
    return Effect(_RESTARTS if is_a_kafka and _differs(before.get("kafka"), after["kafka"]) else "")


def loss(wanted: Json, live: Json | None) -> str:
    effect = effect_of(wanted, live)
    return f"this changes {Ref.of(wanted)}: {effect.text}" if effect.loses_traces else ""


def _what_we_replace(live: Any, ours: Any) -> Any:
    """The fields of others stay, but a list is replaced as a whole."""
    if isinstance(live, dict) and isinstance(ours, dict):
        return {key: _what_we_replace(live.get(key), value) for key, value in ours.items()}
    return live


def _plain(value: Any, is_amount: bool = False) -> Any:
    """An operator may write empty fields back, and an amount in its own way."""
    if isinstance(value, dict):
        fields = {key: _plain(item, is_amount or key in ("limits", "requests")) for key, item in value.items()}
        return {key: item for key, item in fields.items() if item not in (None, "", {}, [])}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return quantity(value) if is_amount and value is not None else value


def _differs(before: Any, after: Any) -> bool:
    return bool(_plain(before) != _plain(after))


def _described(restarts: bool, nodes: int, remaining: int) -> str:
    effects = [_RESTARTS] if restarts else []
    if remaining < nodes:
        effects.append(f"its operator stops {nodes - remaining} of its {nodes} nodes")
    return ", and ".join(effects)


def _without_claims(text: str) -> Effect:
    return Effect(f"{text}; they have no claims, so the stored traces can be lost", loses_traces=True)


def _on_eck(before: Json, after: Json) -> Effect:
    def pods(spec: Json) -> list[Any]:
        groups = [[each.get(key) for key in ("name", "config", "podTemplate")] for each in spec["nodeSets"]]
        return [spec.get("version"), spec.get("image"), groups]

    restarts = _differs(pods(before), pods(after))
    text = _described(restarts, *(sum(each.get("count", 0) for each in spec["nodeSets"]) for spec in (before, after)))
    # ECK moves the data off a node before it takes the node away.
    has_claims = all(each.get("volumeClaimTemplates") for each in before["nodeSets"])
    return _without_claims(text) if restarts and not has_claims else Effect(text)


def _on_openshift(before: Json, after: Json) -> Effect:
    def pods(spec: Json) -> list[Any]:
        """Each node's configuration has the number of masters."""
        return [spec.get("nodeSpec"), {**spec["nodes"][0], "storage": None}]

    counts = (sum(each.get("nodeCount", 0) for each in spec["nodes"]) for spec in (before, after))
    text = _described(_differs(pods(before), pods(after)), *counts)
    has_claims = all(dig(each, "storage", "size") for each in before["nodes"])
    return _without_claims(text) if text and not has_claims else Effect(text)


def _on_a_pool(before: Json, after: Json) -> Effect:
    """Our pool never changes, so this takes back an edit by hand."""

    def volumes(spec: Json) -> set[tuple[int, str]]:
        return {(each.get("id"), each.get("type")) for each in dig(spec, "storage", "volumes", default=())}

    restarts = volumes(before) != volumes(after) or set(before.get("roles") or ()) != set(after["roles"])
    text = _described(restarts, before.get("replicas") or 0, after["replicas"])
    if not volumes(before) or volumes(before) - volumes(after):
        return Effect(f"{text}; they give up a volume, with the traces that wait on it", loses_traces=True)
    return Effect(text)

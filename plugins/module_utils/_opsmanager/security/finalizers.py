"""The finalizer on the keys and the record in each cluster, and the way on once somebody has deleted them."""

from __future__ import annotations

from collections.abc import Iterator

from .._core.errors import Refusal
from .._engine import holds
from .._engine.plan import Action
from .state import Holdings


def missing_holds(holdings: Holdings) -> list[Action]:
    return [action for cluster in holdings.reachable for action in cluster.there(holds.hold(cluster.keys_and_record))]


def warnings(holdings: Holdings) -> Iterator[str]:
    for cluster in holdings.reachable:
        if deleted := holds.deleted_but_held(cluster.keys_and_record):
            listed = ", ".join(body["metadata"]["name"] for body in deleted)
            yield (
                f"somebody has deleted {listed} in {cluster.name or 'the central cluster'}; our finalizer keeps that, "
                f"and it still works. Save it, run {holds.how_to_let_go(deleted)} and create it again"
            )


def refuse_in_a_deleted_namespace(holdings: Holdings) -> None:
    central = holdings.central
    if not central.is_being_deleted:
        return
    sentences = [f"the namespace {holdings.ref.namespace} is being deleted, which takes the pods and claims in it"]
    others = [name for name, each in holdings.clusters.items() if each is not central and not each.is_being_deleted]
    if others:
        sentences.append(
            f"The deployment is not deleted: {', '.join(others)} keep their members, keys and record. "
            f"Run apply or delete there, with -e context={others[0]}"
        )
    if held := holds.deleted_but_held(central.keys_and_record):
        sentences.append(
            "Our finalizer keeps the keys and the record. "
            f"Save those Secrets, and then let the namespace go: {holds.how_to_let_go(held)}"
        )
    raise Refusal(". ".join(sentences))

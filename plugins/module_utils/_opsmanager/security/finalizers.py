"""The finalizer on the keys and the record in each cluster, and what to do once somebody has deleted them."""

from __future__ import annotations

from collections.abc import Iterator

from ..._core.errors import Refusal
from ..._core.objects import Json
from ..._engine.context import Context
from ..._engine.plan import Action
from ..._engine.safety import holds
from ..model.installation import Installation


def add_missing(installation: Installation) -> list[Action]:
    actions = []
    for cluster in installation.reachable:
        actions += cluster.route(holds.hold(cluster.keys_and_record))
    return actions


def add_now(secret: Json, context: Context) -> None:
    """Adds the finalizer to a Secret that has just been applied. It must not be among the applied fields."""
    for action in holds.hold([secret]):
        action.perform(context)


def warnings(installation: Installation) -> Iterator[str]:
    for cluster in installation.reachable:
        if deleted := holds.deleted_but_held(cluster.keys_and_record):
            listed = ", ".join(body["metadata"]["name"] for body in deleted)
            yield (
                f"somebody has deleted {listed} in {cluster.title}; our finalizer keeps that, "
                f"and it still works. Save it, run {holds.how_to_let_go(deleted)} and create it again"
            )


def refuse_in_a_deleted_namespace(installation: Installation) -> None:
    central = installation.central
    if not central.is_namespace_terminating:
        return
    sentences = [f"the namespace {installation.ref.namespace} is being deleted, which takes the pods and claims in it"]
    others = [name for name, cluster in installation.clusters.items() if not cluster.is_namespace_terminating]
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

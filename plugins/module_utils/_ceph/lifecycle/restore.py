"""Putting the keys and stored state that export.py has saved into a rebuilt namespace."""

from __future__ import annotations

from ..._core.errors import InvalidInput, Refusal
from ..._core.objects import Json, Ref, decoded
from ..._engine.actions import Create
from ..._engine.context import Context, Operation
from ..._engine.namespaces import creation_of
from ..._engine.options import MANIFEST_OPTIONS
from ..._engine.plan import Outcome, module_result
from ..._engine.safety import holds
from ..._kube.api_types import CLAIM, SECRET
from ..._kube.live import Live
from .. import names
from ..model import protection


class Restore(Operation):
    """Creates what the cluster lacks. What it has wins, so this needs no Lease and can be repeated."""

    options = MANIFEST_OPTIONS

    def run(self, context: Context) -> Json:
        exported = context.manifests.objects
        identities = [body for body in exported if _is_identity(body)]
        if not identities or any(body["kind"] not in ("Secret", "ConfigMap") for body in exported):
            raise InvalidInput("manifests: this is not a file that ceph_export wrote")
        live = context.look([Ref.of(body) for body in exported])
        for identity in identities:
            _refuse_another_cluster(identity, live)
            _refuse_while_deleted_secrets_are_held(Ref.of(identity).namespace, exported, live)

        missing = _missing(exported, context, live)
        actions = []
        for identity in identities:
            actions += creation_of(Ref.of(identity).namespace, context, live)
        actions += [Create.of(protection.held_if_vital(body)) for body in missing]

        outcomes = []
        for action in actions:
            if context.check_mode:
                context.say(f"would {action}")
            else:
                action.perform(context)
                context.say(str(action))
            outcomes.append(Outcome(Ref.of(action.wanted), [action]))
        return module_result(outcomes, context)


def _is_identity(body: Json) -> bool:
    return bool(body["metadata"]["name"] == names.IDENTITY and body["kind"] == "Secret")


def _missing(exported: list[Json], context: Context, live: Live) -> list[Json]:
    """What the cluster lacks. The identities go last: until they are there, every other run refuses."""
    missing = []
    for body in sorted(exported, key=_is_identity):
        ref = Ref.of(body)
        if not live.get(context.client.type_of(body), ref.namespace, ref.name):
            missing.append(body)
    return missing


def _refuse_another_cluster(identity: Json, live: Live) -> None:
    ref = Ref.of(identity)
    existing = live.get(SECRET, ref.namespace, ref.name)
    if existing and decoded(existing).get("fsid") != decoded(identity)["fsid"]:
        raise Refusal(f"{ref} belongs to another cluster than the export")


def _refuse_while_deleted_secrets_are_held(namespace: str, exported: list[Json], live: Live) -> None:
    # Kubernetes cannot undo a deletion, so a deleted Secret has to go before it can be made again.
    deleted = holds.deleted_but_held(live.of_kind(SECRET, namespace, names.KIND))
    saved = {Ref.of(body): decoded(body) for body in exported if body["kind"] == "Secret"}
    unsaved = [body for body in deleted if saved.get(Ref.of(body)) != decoded(body)]
    if unsaved:
        raise Refusal(
            f"nothing is restored: somebody deleted {protection.listed(unsaved)}, and this export lacks its present "
            "content. Run ceph_export into a new file while the finalizer holds it, and restore from that"
        )
    to_do_first = []
    if protection.is_namespace_going(namespace, live):
        to_do_first += protection.about_deleted_claims(live.of_kind(CLAIM, namespace, names.KIND))
    if deleted:
        to_do_first.append(
            f"{protection.listed(deleted)} must be gone first. This export has all that is in there, so let go, and "
            f"then run ceph_restore again: {holds.how_to_let_go(deleted)}"
        )
    if to_do_first:
        raise Refusal("\n".join(["nothing is restored yet:", *to_do_first]))

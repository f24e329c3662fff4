"""Saving a cluster's keys and stored state, and putting them into a rebuilt namespace."""

from __future__ import annotations

import json
from pathlib import Path

from .._core.errors import InvalidInput, Refusal
from .._core.objects import Json, Ref, decoded
from .._core.private_files import write_private
from .._engine import holds
from .._engine.actions import Create
from .._engine.context import MANIFEST_OPTIONS, Context, Operation
from .._engine.namespaces import creation_of
from .._engine.plan import Outcome, module_result
from .._engine.record import PART as RECORD
from .._engine.record import record_ref
from .._kube.api_types import CLAIM, CONFIG_MAP, SECRET
from .._kube.live import Live
from .._kube.ownership import KEYS, KIND_LABEL, owner_of, part_of
from . import names, protection, surveys

_KEPT_FIELDS = ("apiVersion", "kind", "type", "data")


class Export(Operation):
    options = {**MANIFEST_OPTIONS, "dest": {"type": "path", "required": True}}
    controller_only = True

    def needs_valid_specs(self, params: Json) -> bool:
        return False

    def run(self, context: Context) -> Json:
        refs = context.manifests.refs(names.KIND)
        live = context.look(refs)
        items: list[Json] = []
        is_partial = False
        for ref in refs:
            if not live.get(SECRET, ref.namespace, names.IDENTITY):
                raise Refusal(f"{ref} has no keys to export")
            ours = [body for api in (SECRET, CONFIG_MAP) for body in live.items(api, ref.namespace, KIND_LABEL)]
            state = [
                body
                for body in ours
                if part_of(body) in (KEYS, RECORD, surveys.PART) and str(owner_of(body)[0]).startswith("Ceph")
            ]
            items += map(_portable, [*state, *filter(None, [live.get(CONFIG_MAP, ref.namespace, names.OVERRIDE)])])
            deleted = protection.about_deleted_secrets(state)
            context.warnings += [f"{ref}: {text}" for text in deleted]
            is_partial |= bool(deleted) or record_ref(ref) not in map(Ref.of, state)
        if not items or not context.params["dest"]:
            raise InvalidInput("give a CephCluster in manifests, and the file to write as dest")
        dest, content = (
            Path(context.params["dest"]),
            json.dumps({"apiVersion": "v1", "kind": "List", "items": items}).encode(),
        )
        try:
            changed = not dest.exists() or context.read_file(dest) != content
            if changed and is_partial and dest.exists():
                _refuse_to_lose(context.read_file(dest), items, dest)
            sealed = context.encrypt(content)
            if changed and not context.check_mode:
                write_private(dest, sealed)
        except OSError as error:
            raise InvalidInput(f"dest: {error.filename}: {error.strerror}") from None
        return {"changed": changed, "objects": [str(Ref.of(body)) for body in items]}


def _refuse_to_lose(earlier: bytes, items: list[Json], dest: Path) -> None:
    """What is left after an accident must not replace the export from before it."""
    try:
        saved = {Ref.of(body) for body in json.loads(earlier)["items"]}
    except (ValueError, KeyError, TypeError):
        return
    if lost := sorted(saved - set(map(Ref.of, items))):
        more = f" and {len(lost) - 1} more" if len(lost) > 1 else ""
        raise Refusal(f"dest: {dest} holds {lost[0]}{more}, which the cluster has lost. Keep it, and name another file")


def _portable(body: Json) -> Json:
    metadata = {
        key: body["metadata"][key] for key in ("name", "namespace", "labels", "annotations") if key in body["metadata"]
    }
    return {**{key: body[key] for key in _KEPT_FIELDS if key in body}, "metadata": metadata}


class Restore(Operation):
    """Only creates: what the cluster has wins, so it needs no Lease and can be repeated."""

    options = MANIFEST_OPTIONS

    def run(self, context: Context) -> Json:
        objects = context.manifests.objects
        identities = [
            body for body in objects if body["metadata"]["name"] == names.IDENTITY and body["kind"] == "Secret"
        ]
        if not identities or any(body["kind"] not in ("Secret", "ConfigMap") for body in objects):
            raise InvalidInput("manifests: this is not a file that ceph_export wrote")
        live = context.look(list(map(Ref.of, objects)))
        for body in identities:
            existing = live.get(SECRET, *Ref.of(body)[1:])
            if existing and decoded(existing).get("fsid") != decoded(body)["fsid"]:
                raise Refusal(f"{Ref.of(body)} belongs to another cluster than the export")
            _refuse_while_held(Ref.of(body).namespace, objects, live)
        # The keys go last: until they are there, every other run refuses.
        missing = [
            body
            for body in sorted(objects, key=identities.__contains__)
            if not live.get(context.client.type_of(body), *Ref.of(body)[1:])
        ]
        namespaces = [action for body in identities for action in creation_of(Ref.of(body).namespace, context, live)]
        outcomes = []
        for action in [*namespaces, *(Create.of(protection.held_if_vital(body)) for body in missing)]:
            if not context.check_mode:
                action.perform(context)
            context.say(f"{'would ' if context.check_mode else ''}{action}")
            outcomes.append(Outcome(Ref.of(action.wanted), [action]))
        return module_result(outcomes, context)


def _refuse_while_held(namespace: str, exported: list[Json], live: Live) -> None:
    """Kubernetes cannot undo a deletion, so a deleted Secret has to go before it can be made again."""
    deleted = holds.deleted_but_held(live.of_kind(SECRET, namespace, names.KIND))
    saved = {Ref.of(body): decoded(body) for body in exported if body["kind"] == "Secret"}
    if unsaved := [body for body in deleted if saved.get(Ref.of(body)) != decoded(body)]:
        raise Refusal(
            f"nothing is restored: somebody deleted {protection.listed(unsaved)}, and this export lacks its present "
            "content. Run ceph_export into a new file while the finalizer holds it, and restore from that"
        )
    steps = []
    if protection.is_namespace_going(namespace, live):
        steps += protection.about_deleted_claims(live.of_kind(CLAIM, namespace, names.KIND))
    if deleted:
        steps.append(
            f"{protection.listed(deleted)} must be gone first. This export has all that is in there, so let go, and "
            f"then run ceph_restore again: {holds.how_to_let_go(deleted)}"
        )
    if steps:
        raise Refusal("\n".join(["nothing is restored yet:", *steps]))

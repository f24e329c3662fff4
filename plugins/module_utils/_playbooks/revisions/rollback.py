"""The start of `rollback`: an earlier spec becomes the manifests of a run, which then goes on as `apply` does."""

from __future__ import annotations

from pathlib import Path

from ..._core.documents import Document
from ..._core.errors import InvalidInput, Refusal
from ..._core.objects import Json, Ref
from ..._core.private_files import write_private
from ..._core.resources import sort_documents
from ..._core.yaml.writer import as_yaml
from ..._engine.context import Context
from ..._engine.history import Revision
from ..._kinds import KINDS
from .. import parts
from ..operators_hold import is_held_by_the_operator
from ..runs import StartRun
from .listing import RESOURCE_OPTIONS, read_history, resource_named


class StartRollback(StartRun):
    options = {**RESOURCE_OPTIONS, "revision": {"type": "int"}, "dest": {"type": "path"}}

    def needs_valid_specs(self, params: Json) -> bool:
        return True

    def run(self, context: Context) -> Json:
        ref = resource_named(context.params["resource"])
        revision = _chosen(read_history(ref, context), ref, context.params["revision"])
        manifest = _manifest(ref, revision)
        if is_held_by_the_operator(manifest, context.client):
            dest = context.params["dest"] or f"{ref.kind.lower()}-{ref.name}-revision-{revision.number}.yaml"
            _write(manifest, Path(dest), context)
            written = "A real run writes that spec to" if context.check_mode else "That spec is in"
            raise Refusal(
                f"the operator holds {ref}, and would undo a rollback at once. {written} {dest}; "
                "put it into the custom resource, or into the repository from which that comes"
            )
        document = Document(manifest, f"revision {revision.number} of {ref}")
        manifests = sort_documents([document], KINDS, lambda: ref.namespace, check_specs=True)
        if context.params["dest"]:
            _write(manifest, Path(context.params["dest"]), context)
        context.warnings += manifests.warnings
        context.warnings.append("put the spec back in your manifests too, or the next apply undoes this rollback")
        context.say(f"{ref}: back to the spec of revision {revision.number}")
        return {**self.begin(manifests, context), "parts": parts.needed(parts.TO_APPLY, manifests)}


def _chosen(revisions: list[Revision], ref: Ref, number: int | None) -> Revision:
    for revision in revisions:
        if revision.number == number:
            return revision
    kept = ", ".join(str(revision.number) for revision in revisions)
    raise InvalidInput(f"revision: give one of those that are kept of {ref}: {kept}. The playbook history shows them")


def _manifest(ref: Ref, revision: Revision) -> Json:
    api_version = next(kind.api_version for kind in KINDS if kind.name == ref.kind)
    metadata = {"name": ref.name, "namespace": ref.namespace}
    return {"apiVersion": api_version, "kind": ref.kind, "metadata": metadata, "spec": revision.spec}


def _write(manifest: Json, dest: Path, context: Context) -> None:
    """The spec may hold passwords, so it is not printed, and only its owner can read the file."""
    if context.check_mode:
        return
    try:
        write_private(dest, as_yaml(manifest).encode())
    except OSError as error:
        raise InvalidInput(f"dest: {error.filename}: {error.strerror}") from None

"""Saving a cluster's keys and stored state in a file. restore.py puts them into a rebuilt namespace."""

from __future__ import annotations

import json
from pathlib import Path

from ..._core.errors import InvalidInput, Refusal
from ..._core.objects import Json, Ref
from ..._core.private_files import write_private
from ..._engine.context import Context, Operation
from ..._engine.options import MANIFEST_OPTIONS
from ..._engine.record import PART as RECORD
from ..._engine.record import record_ref
from ..._kube.api_types import CONFIG_MAP, SECRET
from ..._kube.live import Live
from ..._kube.ownership import KEYS, KIND_LABEL, owner_of, part_of
from .. import names
from ..model import protection
from ..osd.disks import surveys

_EXPORTED_PARTS = (KEYS, RECORD, surveys.PART)
_KEPT_FIELDS = ("apiVersion", "kind", "type", "data")
_KEPT_METADATA = ("name", "namespace", "labels", "annotations")


class Export(Operation):
    options = {**MANIFEST_OPTIONS, "dest": {"type": "path", "required": True}}
    controller_only = True

    def needs_valid_specs(self, params: Json) -> bool:
        return False

    def run(self, context: Context) -> Json:
        refs = context.manifests.refs(names.KIND)
        live = context.look(refs)
        items: list[Json] = []
        may_have_lost_something = False
        for ref in refs:
            if not live.get(SECRET, ref.namespace, names.IDENTITY):
                raise Refusal(f"{ref} has no keys to export")
            stored = _keys_records_and_surveys(ref.namespace, live)
            items += [_portable(body) for body in stored]
            if override := live.get(CONFIG_MAP, ref.namespace, names.OVERRIDE):
                items.append(_portable(override))

            about_deleted = protection.about_deleted_secrets(stored)
            context.warnings += [f"{ref}: {text}" for text in about_deleted]
            has_record = any(Ref.of(body) == record_ref(ref) for body in stored)
            if about_deleted or not has_record:
                may_have_lost_something = True

        if not items or not context.params["dest"]:
            raise InvalidInput("give a CephCluster in manifests, and the file to write as dest")
        try:
            changed = _write(items, Path(context.params["dest"]), may_have_lost_something, context)
        except OSError as error:
            raise InvalidInput(f"dest: {error.filename}: {error.strerror}") from None
        return {"changed": changed, "objects": [str(Ref.of(body)) for body in items]}


def _keys_records_and_surveys(namespace: str, live: Live) -> list[Json]:
    """What is exported of the cluster, and of its pools, file systems, stores and users."""
    ours = [*live.items(SECRET, namespace, KIND_LABEL), *live.items(CONFIG_MAP, namespace, KIND_LABEL)]
    return [body for body in ours if part_of(body) in _EXPORTED_PARTS and _belongs_to_ceph(body)]


def _belongs_to_ceph(body: Json) -> bool:
    kind, _name = owner_of(body)
    return str(kind).startswith("Ceph")


def _portable(body: Json) -> Json:
    """The object without what ties it to this Kubernetes cluster."""
    portable = {key: body[key] for key in _KEPT_FIELDS if key in body}
    portable["metadata"] = {key: body["metadata"][key] for key in _KEPT_METADATA if key in body["metadata"]}
    return portable


def _write(items: list[Json], dest: Path, may_have_lost_something: bool, context: Context) -> bool:
    """Writes the file unless it has this content already, and says whether it changes."""
    content = json.dumps({"apiVersion": "v1", "kind": "List", "items": items}).encode()
    earlier = context.read_file(dest) if dest.exists() else None
    changed = earlier != content
    if changed and earlier is not None and may_have_lost_something:
        _refuse_to_replace_a_fuller_export(earlier, items, dest)
    encrypted = context.encrypt(content)
    if changed and not context.check_mode:
        write_private(dest, encrypted)
    return changed


def _refuse_to_replace_a_fuller_export(earlier: bytes, items: list[Json], dest: Path) -> None:
    # What is left after an accident must not replace the export from before it.
    try:
        saved = {Ref.of(body) for body in json.loads(earlier)["items"]}
    except (ValueError, KeyError, TypeError):
        return
    lost = sorted(saved - {Ref.of(body) for body in items})
    if lost:
        more = f" and {len(lost) - 1} more" if len(lost) > 1 else ""
        raise Refusal(f"dest: {dest} holds {lost[0]}{more}, which the cluster has lost. Keep it, and name another file")

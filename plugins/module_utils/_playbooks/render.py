"""Writing out the objects that the manifests stand for, with no cluster."""

from __future__ import annotations

from pathlib import Path

from .._core.errors import InvalidInput
from .._core.objects import Json, Ref
from .._core.private_files import is_private, write_private
from .._core.redaction import masked_pair
from .._core.yaml_reader import read_yaml
from .._core.yaml_writer import as_yaml
from .._engine.context import IMAGE_OPTIONS, MANIFEST_OPTIONS, Context, Operation
from .._kinds import KINDS
from .ordinary import in_order

_HEADER = "# Rendered by daytwo.operators\n"


class Render(Operation):
    options = {**MANIFEST_OPTIONS, **IMAGE_OPTIONS, "dest": {"type": "path", "required": True}}
    controller_only = True
    uses_cluster = False

    def run(self, context: Context) -> Json:
        if not context.params["dest"]:
            raise InvalidInput("dest: give the folder to write to, as in -e dest=out/")
        dest = Path(context.params["dest"]).absolute()
        files = {dest / name: objects for name, objects in _objects_by_file(context).items()}
        try:
            texts = {path: _text(objects) for path, objects in files.items()}
            changed = {path: files[path] for path in files if _stored(path) != texts[path] or not is_private(path)}
            diff = [_diff(path, objects, context) for path, objects in changed.items()] if context.diff_mode else []
            for path in changed:
                if not context.check_mode:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    write_private(path, texts[path].encode())
                context.say(f"{'would ' if context.check_mode else ''}write {path}")
        except OSError as error:
            raise InvalidInput(f"dest: {error.filename}: {error.strerror}") from None
        return {"changed": bool(changed), "files": [str(path) for path in files], "diff": diff}


def _objects_by_file(context: Context) -> dict[str, list[Json]]:
    """Numbered, so that `kubectl apply -f` takes the ordinary objects first."""
    manifests = context.manifests
    files = {"0-objects.yaml": in_order(manifests.objects)} if manifests.objects else {}
    for kind in KINDS:
        if manifests.refs(kind.name):
            component = kind.component()
            for resource in manifests.typed(kind.name, component.declaration):
                objects, warnings = component.render(resource, context.images)
                files[f"1-{'.'.join(resource.ref).lower()}.yaml"] = objects
                context.warnings += [f"{resource.ref}: {text}" for text in warnings]
    return files


def _text(objects: list[Json]) -> str:
    return _HEADER + "".join(f"---\n{as_yaml(body)}" for body in objects)


def _stored(path: Path) -> str:
    text = path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""
    if text and not text.startswith(_HEADER):
        raise InvalidInput(f"dest: {path} exists and was not rendered by this collection; it is left alone")
    return text


def _diff(path: Path, objects: list[Json], context: Context) -> Json:
    old = {Ref.of(each.value): each.value for each in read_yaml(_stored(path).encode(), str(path)) if each.value}
    new = {Ref.of(body): body for body in objects}
    pairs = [
        masked_pair(old.get(ref, {}), new.get(ref, {}), ref.kind == "Secret", context.password_spans)
        for ref in {**new, **old}
    ]
    before, after = (_text([pair[side] for pair in pairs if pair[side]]) for side in (0, 1))
    return {"before_header": str(path), "after_header": str(path), "before": before, "after": after}

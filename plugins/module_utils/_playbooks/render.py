"""Writing out the objects that the manifests stand for, with no cluster."""

from __future__ import annotations

from pathlib import Path

from .._core.errors import InvalidInput
from .._core.objects import Json, Ref
from .._core.private_files import is_private, write_private
from .._core.secrets.redaction import masked_pair
from .._core.yaml.reader import read_yaml
from .._core.yaml.writer import as_yaml
from .._engine.context import Context, Operation
from .._engine.options import IMAGE_OPTIONS, MANIFEST_OPTIONS
from .._kinds import KINDS
from .ordinary_objects import in_order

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
            outdated = [path for path, text in texts.items() if _stored(path) != text or not is_private(path)]
            diff = [_diff(path, files[path], context) for path in outdated] if context.diff_mode else []
            for path in outdated:
                _write(path, texts[path], context)
        except OSError as error:
            raise InvalidInput(f"dest: {error.filename}: {error.strerror}") from None
        return {"changed": bool(outdated), "files": [str(path) for path in files], "diff": diff}


def _write(path: Path, text: str, context: Context) -> None:
    if context.check_mode:
        context.say(f"would write {path}")
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    write_private(path, text.encode())
    context.say(f"write {path}")


def _objects_by_file(context: Context) -> dict[str, list[Json]]:
    """Renders all objects. The files are numbered, so that `kubectl apply -f` takes the ordinary objects first."""
    manifests = context.manifests
    files = {}
    if manifests.objects:
        files["0-objects.yaml"] = in_order(manifests.objects)
    for kind in KINDS:
        if not manifests.refs(kind.name):
            continue
        for resource in manifests.typed(kind.name, kind.declaration):
            objects, warnings = kind.render(resource, context.images)
            files[f"1-{'.'.join(resource.ref).lower()}.yaml"] = objects
            context.warnings += [f"{resource.ref}: {warning}" for warning in warnings]
    return files


def _text(objects: list[Json]) -> str:
    return _HEADER + "".join(f"---\n{as_yaml(body)}" for body in objects)


def _stored(path: Path) -> str:
    """Reads what an earlier run has rendered to the file. It refuses a file that is someone else's."""
    text = path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""
    if text and not text.startswith(_HEADER):
        raise InvalidInput(f"dest: {path} exists and was not rendered by this collection; it is left alone")
    return text


def _diff(path: Path, objects: list[Json], context: Context) -> Json:
    documents = read_yaml(_stored(path).encode(), str(path))
    old = {Ref.of(document.value): document.value for document in documents if document.value}
    new = {Ref.of(body): body for body in objects}
    before = []
    after = []
    for ref in {**new, **old}:
        is_secret = ref.kind == "Secret"
        masked_old, masked_new = masked_pair(old.get(ref, {}), new.get(ref, {}), is_secret, context.password_spans)
        if masked_old:
            before.append(masked_old)
        if masked_new:
            after.append(masked_new)
    return {"before_header": str(path), "after_header": str(path), "before": _text(before), "after": _text(after)}

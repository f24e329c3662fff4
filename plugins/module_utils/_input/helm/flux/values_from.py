"""The values of a HelmRelease: its own, and those in the ConfigMaps and Secrets that valuesFrom names."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...._core.documents import Document, texts_in
from ...._core.errors import InvalidInput
from ...._core.objects import FieldPath
from ...data_entries import Entry, entries_of
from ...lookup import find_one
from ...variables import Variables
from .. import fields
from ..set_notation import parse_setting
from ..values import Layer, Origin, Setting
from ..values_reader import ValuesReader
from .references import find_in_cluster, ref_at

_REFERENCE_FIELDS = ("kind", "name", "valuesKey", "targetPath", "optional", "literal")


class ValuesFromReader:
    def __init__(self, release: Document, documents: Sequence[Document], reader: ValuesReader) -> None:
        self._release = release
        self._documents = documents
        self._reader = reader
        self._context = reader.context
        # The manifests that hold nothing but values for this release.
        self.inputs: list[Document] = []

    def origins(self) -> list[Origin]:
        """The origins of the values, of which a later one wins: valuesFrom, `values`, and then each targetPath."""
        origins: list[Origin] = []
        for path in fields.items(self._release, "spec", "valuesFrom"):
            origins += self._read_reference(path)
        fields.mapping(self._release, "spec", "values")  # only to refuse any other type
        _refuse_what_is_set_again(origins)
        layers = [origin for origin in origins if isinstance(origin, Layer)]
        settings = [origin for origin in origins if isinstance(origin, Setting)]
        return [*layers, Layer(self._release, ("spec", "values")), *settings]

    def _read_reference(self, path: FieldPath) -> Sequence[Origin]:
        """Reads one item of valuesFrom."""
        release = self._release
        fields.check_keys(release, path, _REFERENCE_FIELDS, self._context)
        fields.required_text(release, *path, "name")
        key = fields.text(release, *path, "valuesKey") or "values.yaml"
        ref = ref_at(release, path)
        if ref.kind not in ("ConfigMap", "Secret"):
            raise InvalidInput(release.problem((*path, "kind"), "must be ConfigMap or Secret"))

        manifest = find_one(self._documents, "", ref)
        holder = manifest or find_in_cluster("", ref, release, self._context)
        if not holder:
            self._refuse_unless_optional(path, self._context.why_missing(str(ref)), advice="; add it to manifests")
            return []
        entries = entries_of(holder)
        if key not in entries:
            self._refuse_unless_optional(path, f"{ref} has no key {key}")
            return []

        # What is in the cluster has been through Flux's substitution already.
        variables = self._reader.variables.for_text_in(manifest) if manifest else Variables(is_off=True)
        reader = replace(self._reader, variables=variables)
        if fields.text(release, *path, "targetPath"):
            return [self._read_setting(path, holder, entries[key], reader)]
        if manifest and len(entries) == 1:
            self.inputs.append(manifest)
        return self._read_layers(holder, entries[key], reader)

    def _refuse_unless_optional(self, path: FieldPath, missing: str, advice: str = "") -> None:
        if not fields.flag(self._release, *path, "optional"):
            raise InvalidInput(self._release.problem(path, missing + advice))
        text = f"{missing}; it is optional, so the chart is rendered without it"
        self._context.warn(self._release.problem(path, text))

    def _read_layers(self, holder: Document, entry: Entry, reader: ValuesReader) -> list[Layer]:
        layers = reader.read_embedded(entry.text, holder, entry.path)
        if holder.text("kind") == "Secret":
            self._context.hide(text for layer in layers for _path, text in texts_in(layer.values))
        return layers

    def _read_setting(self, path: FieldPath, holder: Document, entry: Entry, reader: ValuesReader) -> Setting:
        """Reads an entry that is the one value for a targetPath."""
        if holder.text("kind") == "Secret":
            self._context.hide([entry.text, entry.text.strip().strip("'\"")])
        text = reader.read_single_value(entry.text, holder, entry.path)
        release = self._release
        at = (*path, "targetPath")
        target = release.text(*at)
        if fields.flag(release, *path, "literal"):
            setting = parse_setting(target, "", is_text=True, document=release, at=at)
            return replace(setting, value=text)
        is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
        if is_quoted:
            text = text.strip("'\"")
        return parse_setting(target, text, is_text=is_quoted, document=release, at=at)


def _refuse_what_is_set_again(origins: Sequence[Origin]) -> None:
    """Refuses a targetPath that later values give too.

    Flux's manual lets the targetPath win, but its code does so only for some forms of `values`.
    """
    for index, setting in enumerate(origins):
        if not isinstance(setting, Setting):
            continue
        for later in origins[index + 1 :]:
            if isinstance(later, Layer) and later.gives(setting.path):
                text = f"is set again at {later.where(setting.path)}, and Flux may take either; remove one of them"
                raise InvalidInput(setting.problem(setting.path, text))

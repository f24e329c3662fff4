"""Reading Helm values from files and texts, decrypted and with their variables substituted."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from ..._core.documents import Document, parse_values
from ..._core.errors import InvalidInput
from ..._core.objects import FieldPath
from ..._core.sources import read_bytes
from ..._core.yaml.reader import Parsed
from .. import sops
from ..context import InputContext
from ..variables import UnsetVariable, Variables
from .values import Layer


@dataclass
class ValuesReader:
    """Reads the values of one release, wherever they are kept."""

    variables: Variables
    context: InputContext
    # The files that it has read.
    files: set[Path] = field(default_factory=set)
    # Variables with no value that reach only an Ingress or a route, which is then left out.
    unset_in_routes: list[UnsetVariable] = field(default_factory=list)

    def read_file(self, path: Path, option: str) -> list[Layer]:
        self.files.add(path.resolve())
        return self.read_yaml(read_bytes(path, self.context.read_file, option), str(path))

    def read_embedded(self, text: str, holder: Document, at: FieldPath) -> list[Layer]:
        """Reads YAML that stands as text in a field of another document. Messages give the lines of that one."""
        source, lines_before = holder.start_of_text(at)
        is_base64 = at[0] == "data" and holder.is_a("Secret")
        if is_base64 and lines_before:
            source = f"{holder.where(at)}, decoded"
            lines_before = 0
        return self.read_yaml(b"\n" * lines_before + self.variables.put_into_yaml(text).encode(), source)

    def read_single_value(self, text: str, holder: Document, at: FieldPath) -> str:
        """Substitutes in a text that is one value, and not YAML."""
        unset: list[UnsetVariable] = []
        filled = self.variables.put_into_text(text, at, unset)
        self.refuse_unset(holder, unset)
        return filled

    def read_yaml(self, content: bytes, source: str) -> list[Layer]:
        layers = []
        for value, lines in self._parse(content, source):
            document = Document(value, source, lines)
            if not isinstance(value, dict):
                raise InvalidInput(f"{document.where()}: Helm values must be a mapping")
            layers.append(self.read_mapping(document))
        return layers

    def _parse(self, content: bytes, source: str) -> list[Parsed]:
        try:
            return parse_values(content, source)
        except InvalidInput as error:
            if not str(error).endswith("is given twice"):
                raise
            # Helm takes the last of two equal keys, so files that have worked for years hold some.
            self.context.warn(f"{error}; as in Helm, the last one counts")
            return parse_values(content, source, last_key_wins=True)

    def read_mapping(self, document: Document) -> Layer:
        if {"apiVersion", "kind"} <= document.body.keys():
            raise InvalidInput(
                f"{document.where()}: this is a Kubernetes object, not Helm values; give it as manifests"
            )
        filled, unset = self.variables.put_into(sops.decrypted(document, self.context))
        self.refuse_unset(document, unset)
        return Layer(filled)

    def refuse_unset(self, document: Document, unset: list[UnsetVariable]) -> None:
        """Raises for variables with no value. Those that reach only an Ingress or a route are noted instead."""
        self.unset_in_routes += [variable for variable in unset if _reaches_only_a_route(variable)]
        if self.context.applies:
            self.variables.refuse(document, [variable for variable in unset if not _reaches_only_a_route(variable)])


def _reaches_only_a_route(variable: UnsetVariable) -> bool:
    return ("ingress" in variable.path or "route" in variable.path) and variable.path[-1] != "enabled"

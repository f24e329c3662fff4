"""Where the values of variables come from, and which manifests they are put into."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from .._core.documents import Document, texts_in
from .._core.errors import InvalidInput
from .._core.known_secrets import secrets_among
from .._core.objects import encoded
from .._core.sources import read_documents
from . import sops
from .surroundings import Surroundings, entries_of, from_base64
from .variables import NAME, OPTION, Unset, Variables, is_one_variable

# Read by a CephCluster without being named in it.
_READ_BY_CEPH = {("ConfigMap", "rook-config-override"), ("Secret", "rook-ceph-dashboard-password")}
# Where a shell's own variables are at home.
_SCRIPTS = {"command", "args", "script", "openAPIV3Schema"}


def given_variables(option: Any, around: Surroundings) -> dict[str, str] | None:
    """From a mapping, or from files with a mapping or with the ConfigMaps and Secrets that Flux reads."""
    if option is None or option == "":
        return None
    given: dict[str, str] = {}
    for document in read_documents(option, around.read_file, option=OPTION) if option != [] else ():
        given |= variables_in(sops.decrypted(document, around), around)
    return given


def variables_in(document: Document, around: Surroundings) -> dict[str, str]:
    if document.is_a("ConfigMap") or document.is_a("Secret"):
        values = {name: text.replace("\n", "") for name, (_path, text) in entries_of(document).items()}
        around.hide(values.values() if document.is_a("Secret") else secrets_among([values]).passwords)
        return values
    if {"apiVersion", "kind"} <= document.body.keys():
        raise InvalidInput(f"{document.where()}: {OPTION} takes a mapping, a ConfigMap or a Secret")
    for name in document.body:
        if not NAME.fullmatch(name):
            raise InvalidInput(document.problem((name,), "the name of a variable has only letters, digits and '_'"))
    values = {name: as_text(value) for name, value in document.body.items()}
    around.hide(secrets_among([values]).passwords)
    return values


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else json.dumps(value)


def names_in(resources: Sequence[Document]) -> set[str]:
    """Any text in a spec may be the name of a Secret that it reads."""
    return {text for each in resources for _path, text in texts_in(each.body.get("spec"))}


def in_resource(document: Document, variables: Variables, around: Surroundings) -> tuple[Document, list[str]]:
    """For our kinds and what they read. Also returns what must stop the run."""
    filled, unset = variables.put_into(document)
    if document.is_a("Secret"):
        filled = _in_encoded_data(filled, variables, unset)
    if not around.applies:
        unset = [each for each in unset if each.path in (("metadata", "name"), ("metadata", "namespace"))]
    return filled, variables.problems(document, unset)


def _in_encoded_data(secret: Document, variables: Variables, unset: list[Unset]) -> Document:
    """A secretGenerator hides `password=${PASSWORD}` in base64."""
    data = secret.body.get("data")
    if not isinstance(data, Mapping):
        return secret
    texts = {key: from_base64(value) or "" for key, value in data.items() if isinstance(value, str)}
    filled = {key: variables.text(text, ("data", key), unset) for key, text in texts.items() if is_one_variable(text)}
    return replace(secret, body={**secret.body, "data": {**data, **encoded(filled)}})


def is_read_by(document: Document, names: set[str]) -> bool:
    kind, name = document.text("kind"), document.text("metadata", "name")
    return (kind, name) in _READ_BY_CEPH or (document.is_a("Secret") and name in names)


def in_ordinary(document: Document, variables: Variables, around: Surroundings) -> Document:
    """Any other object is the user's own matter: it gets the values that there are, and a warning for the rest."""
    filled, unset = variables.put_into(document)
    if variables.given is None:
        filled = document
    elif document.is_a("ConfigMap") and filled.body.get("data") != document.body.get("data"):
        filled = replace(filled, body={**filled.body, "data": document.body["data"]})
        if around.applies:
            around.warn(document.problem(("data",), f"a ConfigMap keeps its text; {OPTION} is not put into it"))
    in_scripts = _SCRIPTS | ({"data"} if document.is_a("ConfigMap") else set())
    unset = [each for each in unset if in_scripts.isdisjoint(each.path)]
    if unset and around.applies:
        # In a Secret, what looks like a variable may be part of a password.
        names = "a variable" if document.is_a("Secret") else ", ".join(sorted({f"${{{each.name}}}" for each in unset}))
        around.warn(document.problem(unset[0].path, f"{names} is applied as it stands; {OPTION} can give it a value"))
    return filled

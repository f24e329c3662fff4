"""Where the values of variables come from, and which manifests they are put into."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from .._core.documents import Document, texts_in
from .._core.errors import InvalidInput
from .._core.objects import encoded
from .._core.secrets.known import secrets_among
from .._core.sources import read_documents
from . import sops
from .context import InputContext
from .data_entries import decoded_texts, entries_of
from .variables import NAME, OPTION, Substituted, UnsetVariable, Variables, is_one_variable

# Read by a CephCluster without being named in it.
_READ_BY_CEPH = {("ConfigMap", "rook-config-override"), ("Secret", "rook-ceph-dashboard-password")}
# In these fields, ${NAME} is likely to be a shell's own variable.
_SCRIPT_FIELDS = {"command", "args", "script", "openAPIV3Schema"}
_NAME_FIELDS = (("metadata", "name"), ("metadata", "namespace"))


def given_variables(option: Any, context: InputContext) -> dict[str, str] | None:
    """Reads flux_variables, or gives None if it is not given.

    It is a mapping, or files with a mapping or with the ConfigMaps and Secrets that Flux reads.
    """
    if option is None or option == "":
        return None
    if option == []:
        return {}
    given: dict[str, str] = {}
    for document in read_documents(option, context.read_file, option=OPTION):
        given.update(variables_in(sops.decrypted(document, context), context))
    return given


def variables_in(document: Document, context: InputContext) -> dict[str, str]:
    """Reads the variables in a ConfigMap, a Secret or a plain mapping, and has the secret ones hidden in all output."""
    if document.is_a("ConfigMap") or document.is_a("Secret"):
        values = {name: entry.text.replace("\n", "") for name, entry in entries_of(document).items()}
    else:
        values = _variables_in_mapping(document)
    if document.is_a("Secret"):
        context.hide(values.values())
    else:
        context.hide(secrets_among([values]).passwords)
    return values


def _variables_in_mapping(document: Document) -> dict[str, str]:
    if {"apiVersion", "kind"} <= document.body.keys():
        raise InvalidInput(f"{document.where()}: {OPTION} takes a mapping, a ConfigMap or a Secret")
    for name in document.body:
        if not NAME.fullmatch(name):
            raise InvalidInput(document.problem((name,), "the name of a variable has only letters, digits and '_'"))
    return {name: as_text(value) for name, value in document.body.items()}


def as_text(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value)


def names_in(resources: Sequence[Document]) -> set[str]:
    """Every text in the resources' specs, since any may be the name of a Secret that they read."""
    return {text for resource in resources for _path, text in texts_in(resource.body.get("spec"))}


def is_read_by_resources(document: Document, names_in_specs: set[str]) -> bool:
    name = document.text("metadata", "name")
    return (document.text("kind"), name) in _READ_BY_CEPH or (document.is_a("Secret") and name in names_in_specs)


def in_resource(document: Document, variables: Variables, context: InputContext) -> Substituted:
    """Substitutes in one of our resources or in what they read. The variables that it leaves must stop the run."""
    filled, unset = variables.put_into(document)
    if document.is_a("Secret"):
        filled = _in_encoded_data(filled, variables, unset)
    if not context.applies:  # the run goes by names alone
        unset = [variable for variable in unset if variable.path in _NAME_FIELDS]
    return Substituted(filled, unset)


def _in_encoded_data(secret: Document, variables: Variables, unset: list[UnsetVariable]) -> Document:
    """Substitutes in a Secret's `data`, where a secretGenerator hides `password=${PASSWORD}` in base64."""
    data = secret.body.get("data")
    if not isinstance(data, dict):
        return secret
    filled = {}
    for key, text in decoded_texts(data).items():
        if is_one_variable(text):
            filled[key] = variables.put_into_text(text, ("data", key), unset)
    return replace(secret, body={**secret.body, "data": {**data, **encoded(filled)}})


def in_ordinary_object(document: Document, variables: Variables, context: InputContext) -> Document:
    """Substitutes in an object that is the user's own matter. A variable with no value only gives a warning."""
    filled, unset = variables.put_into(document)
    if variables.given is None:
        filled = document
    elif document.is_a("ConfigMap") and filled.body.get("data") != document.body.get("data"):
        filled = replace(filled, body={**filled.body, "data": document.body["data"]})
        if context.applies:
            context.warn(document.problem(("data",), f"a ConfigMap keeps its text; {OPTION} is not put into it"))
    if context.applies:
        _warn_of_unset(document, unset, context)
    return filled


def _warn_of_unset(document: Document, unset: list[UnsetVariable], context: InputContext) -> None:
    script_fields = _SCRIPT_FIELDS | {"data"} if document.is_a("ConfigMap") else _SCRIPT_FIELDS
    unset = [variable for variable in unset if script_fields.isdisjoint(variable.path)]
    if not unset:
        return
    # In a Secret, what looks like a variable may be part of a password.
    names = "a variable" if document.is_a("Secret") else ", ".join(sorted({variable.plain for variable in unset}))
    context.warn(document.problem(unset[0].path, f"{names} is applied as it stands; {OPTION} can give it a value"))

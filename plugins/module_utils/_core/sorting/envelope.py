"""The fields that every object has, whatever its kind: apiVersion, kind and metadata. Also a Secret's data."""

from __future__ import annotations

import base64
import binascii
import re
from collections.abc import Iterator
from typing import Any

from ..documents import Document
from ..errors import did_you_mean
from ..objects import DNS_LABEL, FieldPath, Json, dig, encoded, merged, present, without_nulls

_SERVER_METADATA = (
    *("uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "selfLink"),
    *("deletionTimestamp", "deletionGracePeriodSeconds"),
)
_USER_METADATA = ("name", "namespace", "labels", "annotations", "finalizers", "ownerReferences", "generateName")
_TOOL_ANNOTATIONS = ("kubectl.kubernetes.io/last-applied-configuration", "deployment.kubernetes.io/revision")
_REQUIRED: list[tuple[str, ...]] = [("apiVersion",), ("kind",), ("metadata", "name")]
_MUST_BE_TEXT = "must be text (put it in quotes)"


def envelope_problems(document: Document) -> Iterator[str]:
    body = document.body
    metadata = body["metadata"] if isinstance(body.get("metadata"), dict) else {}
    if "items" in body and not metadata.get("name"):
        yield document.problem(("kind",), "must be List for an object that has items and no name")
        return
    yield from _missing_fields(document, metadata)
    yield from _metadata_problems(document, metadata)
    if _has_text_data(body):
        yield from _text_map_problems(document, ("data",), body.get("data"))
        yield from _text_map_problems(document, ("stringData",), body.get("stringData"))


def _missing_fields(document: Document, metadata: Json) -> Iterator[str]:
    for path in _REQUIRED:
        value = dig(document.body, *path)
        if value and isinstance(value, str):
            continue
        text = _MUST_BE_TEXT if value else "is required"
        if path[-1] == "name" and metadata.get("generateName"):
            text += ": with generateName alone, every run would make another object"
        yield document.problem(path, text)


def _metadata_problems(document: Document, metadata: Json) -> Iterator[str]:
    for key in metadata.keys() - {*_USER_METADATA, *_SERVER_METADATA}:
        yield document.problem(("metadata", key), f"unknown field{did_you_mean(key, _USER_METADATA)}")
    namespace = metadata.get("namespace")
    is_valid = isinstance(namespace, str) and DNS_LABEL.fullmatch(namespace)
    if namespace not in (None, "") and not is_valid:
        yield document.problem(("metadata", "namespace"), "must be text: up to 63 lower-case letters, digits and '-'")
    for key in ("labels", "annotations"):
        yield from _text_map_problems(document, ("metadata", key), metadata.get(key))


def _text_map_problems(document: Document, path: FieldPath, values: Any) -> Iterator[str]:
    """Checks a mapping whose values must all be text."""
    if values is None:
        return
    if not isinstance(values, dict):
        yield document.problem(path, "must be a mapping")
        return
    is_encoded = path == ("data",) and document.body["kind"] == "Secret"
    for key, value in values.items():
        if not isinstance(value, str | None):
            yield document.problem((*path, key), _MUST_BE_TEXT)
        elif value and is_encoded and not _is_base64(value):
            yield document.problem((*path, key), "is not base64; plain text goes under stringData")


def _has_text_data(body: Json) -> bool:
    """Whether it is a Secret or a ConfigMap. A Secret is decoded for redaction even if its apiVersion is misspelt."""
    is_config_map = body.get("apiVersion") == "v1" and body.get("kind") == "ConfigMap"
    return is_config_map or body.get("kind") == "Secret"


def _is_base64(text: str) -> bool:
    try:
        base64.b64decode(re.sub("[\r\n]", "", text), validate=True)
    except (binascii.Error, ValueError):
        return False
    return True


def as_the_user_wrote_it(given: Json) -> Json:
    """Takes out what `kubectl get -o yaml` adds, and folds a Secret's text into `data`."""
    body = {key: value for key, value in given.items() if key != "status"}
    if _has_text_data(body):
        for section in body.keys() & {"data", "stringData"}:
            body[section] = _with_nulls_as_empty_text(body[section] or {})
    body = without_nulls(body)
    if body["kind"] == "Secret" and "stringData" in body:
        # A key dropped from stringData would stay in the Secret; one dropped from data goes.
        texts = body.pop("stringData")
        body = merged(body, {"data": encoded(texts)})
    return {**body, "metadata": _users_metadata(body["metadata"])}


def _with_nulls_as_empty_text(texts: Json) -> Json:
    return {key: text or "" for key, text in texts.items()}


def _users_metadata(given: Json) -> Json:
    metadata = {key: value for key, value in given.items() if key not in _SERVER_METADATA}
    if "annotations" in metadata:
        annotations = metadata["annotations"]
        metadata["annotations"] = {key: text for key, text in annotations.items() if key not in _TOOL_ANNOTATIONS}
    return present(metadata)

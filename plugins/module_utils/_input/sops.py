"""Decrypting with the user's own sops and keys. Ciphertext is never applied."""

from __future__ import annotations

import json
import re
from dataclasses import replace

from .._core.documents import Document, texts_in, value_at
from .._core.errors import InvalidInput
from .._core.objects import FieldPath, Json, dig, encoded
from .._core.tools import ToolFailed, require, run_tool
from .surroundings import Surroundings, from_base64

_CIPHERTEXT = "ENC[AES256_GCM,data:"
_KEEP_ENCRYPTED = "kustomize.toolkit.fluxcd.io/decrypt"
# How a whole file that sops wrote shows its format.
_FORMATS = {
    "dotenv": r"^sops_mac=ENC\[",
    "ini": r"^\[sops\]",
    "binary": r'\A\s*\{\s*"data": "ENC\[[^"]*",\s*"sops":',
    "json": r'\A\s*\{(?s:.*)"sops":',
    "yaml": r"^sops:",
}


def decrypted(document: Document, around: Surroundings) -> Document:
    if _is_decrypted_in_the_cluster(document):
        return document
    if dig(document.body, "sops", "mac"):
        document = _whole(document, around)
    if document.is_a("Secret") and isinstance(document.body.get("data"), dict):
        document = _generated(document)
    for path, text in texts_in(document.body):
        is_encoded = document.is_a("Secret") and path[0] == "data"
        if _CIPHERTEXT in text or (is_encoded and _CIPHERTEXT in (from_base64(text) or "")):
            problem = (
                "holds SOPS ciphertext, which is decrypted only in a manifest that has its 'sops' section, or as a "
                f"whole file in a Secret. To apply it as it is, add the annotation {_KEEP_ENCRYPTED}: disabled"
            )
            raise InvalidInput(document.problem(path, problem))
    return document


def _is_decrypted_in_the_cluster(document: Document) -> bool:
    is_marked = document.text("metadata", "annotations", _KEEP_ENCRYPTED).lower() == "disabled"
    return document.body.get("kind") == "SopsSecret" or (is_marked and "sops" not in document.body)


def _whole(document: Document, around: Surroundings) -> Document:
    sealed = [path for path, text in texts_in(document.body) if text.startswith(_CIPHERTEXT) and path[0] != "sops"]
    body = json.loads(_sops(json.dumps(document.body), "json", document, next(iter(sealed), ("sops",))))
    # A Secret's data is hidden anyway, and sops encrypts kinds and names too unless it is told otherwise.
    if body.get("kind") != "Secret":
        secret = [path for path in sealed if path[0] not in ("apiVersion", "kind", "metadata")]
        around.hide(str(value_at(body, path)) for path in secret)
    return replace(document, body=body)


def _generated(document: Document) -> Document:
    """A secretGenerator makes a key of each encrypted file, or of each line of an encrypted .env file."""
    data: Json = document.body["data"]
    texts = {key: from_base64(value) or "" for key, value in data.items() if isinstance(value, str)}
    opened = {}
    for key, text in texts.items():
        form = next(
            (name for name, mark in _FORMATS.items() if _CIPHERTEXT in text and re.search(mark, text, re.M)), ""
        )
        if form:
            opened[key] = _sops(text, form, document, ("data", key))
    if texts.get("sops_mac", "").startswith(_CIPHERTEXT):
        lines = {key: text for key, text in texts.items() if key.startswith("sops_") or text.startswith(_CIPHERTEXT)}
        env_file = "".join(f"{key}={text}\n" for key, text in lines.items())
        for line in _sops(env_file, "dotenv", document, ("data", "sops_mac")).splitlines():
            name, _equals, value = line.partition(b"=")
            opened[name.decode()] = value
        data = {key: value for key, value in data.items() if key not in lines}
    return replace(document, body={**document.body, "data": data | encoded(opened)}) if opened else document


def _sops(content: str, form: str, document: Document, path: FieldPath) -> bytes:
    require("sops", document.problem(path, "is encrypted with SOPS, and decrypting it"))
    # As in Flux: kustomize adds namespaces and labels, which the checksum over the whole file would not survive.
    # Each value is still authenticated, together with its place.
    command = ["sops", "--decrypt", "--ignore-mac", f"--input-type={form}", f"--output-type={form}", "/dev/stdin"]
    try:
        return run_tool(command, content.encode())
    except ToolFailed as error:
        problem = (
            f"is encrypted with SOPS, and sops could not decrypt it (is SOPS_AGE_KEY_FILE or your key set?): {error}"
        )
        raise InvalidInput(document.problem(path, problem)) from None

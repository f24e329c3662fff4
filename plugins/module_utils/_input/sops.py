"""Decrypting with the user's own sops and keys. Ciphertext is never applied."""

from __future__ import annotations

import json
import re
from dataclasses import replace

from .._core.documents import Document, texts_in, value_at
from .._core.errors import InvalidInput
from .._core.objects import FieldPath, Json, dig, encoded
from .._core.tools import ToolFailed, require, run_tool
from .context import InputContext
from .data_entries import decoded_texts, from_base64

_CIPHERTEXT = "ENC[AES256_GCM,data:"
_KEEP_ENCRYPTED = "kustomize.toolkit.fluxcd.io/decrypt"
# How a whole file that sops wrote shows its format. The first that fits counts.
_FORMATS = {
    "dotenv": r"^sops_mac=ENC\[",
    "ini": r"^\[sops\]",
    "binary": r'\A\s*\{\s*"data": "ENC\[[^"]*",\s*"sops":',  # JSON with only the keys "data" and "sops"
    "json": r'\A\s*\{(?s:.*)"sops":',
    "yaml": r"^sops:",
}


def decrypted(document: Document, context: InputContext) -> Document:
    """Decrypts what SOPS has encrypted in a document, and raises if any ciphertext is left."""
    if _is_decrypted_in_the_cluster(document):
        return document
    if dig(document.body, "sops", "mac"):
        document = _decrypt_manifest(document, context)
    if document.is_a("Secret") and isinstance(document.body.get("data"), dict):
        document = _decrypt_generated_secret(document)
    _refuse_ciphertext(document)
    return document


def _is_decrypted_in_the_cluster(document: Document) -> bool:
    if document.body.get("kind") == "SopsSecret":
        return True
    is_marked = document.text("metadata", "annotations", _KEEP_ENCRYPTED).lower() == "disabled"
    return is_marked and "sops" not in document.body


def _refuse_ciphertext(document: Document) -> None:
    is_secret = document.is_a("Secret")
    for path, text in texts_in(document.body):
        is_encoded = is_secret and path[0] == "data"
        if _CIPHERTEXT in text or (is_encoded and _CIPHERTEXT in (from_base64(text) or "")):
            problem = (
                "holds SOPS ciphertext, which is decrypted only in a manifest that has its 'sops' section, or as a "
                f"whole file in a Secret. To apply it as it is, add the annotation {_KEEP_ENCRYPTED}: disabled"
            )
            raise InvalidInput(document.problem(path, problem))


def _decrypt_manifest(document: Document, context: InputContext) -> Document:
    """Decrypts a manifest that has a `sops` section, and has the values that were encrypted hidden in all output."""
    encrypted = [path for path, text in texts_in(document.body) if text.startswith(_CIPHERTEXT) and path[0] != "sops"]
    field_for_errors = encrypted[0] if encrypted else ("sops",)
    body = json.loads(_run_sops(json.dumps(document.body), "json", document, field_for_errors))
    # A Secret's data is hidden anyway, and sops encrypts kinds and names too unless it is told otherwise.
    if body.get("kind") != "Secret":
        secret_fields = [path for path in encrypted if path[0] not in ("apiVersion", "kind", "metadata")]
        context.hide(str(value_at(body, path)) for path in secret_fields)
    return replace(document, body=body)


def _decrypt_generated_secret(secret: Document) -> Document:
    """Decrypts what a secretGenerator makes: a key of each encrypted file, or of each line of an encrypted .env."""
    data: Json = secret.body["data"]
    texts = decoded_texts(data)
    plain = {}
    for key, text in texts.items():
        if file_format := _format_of_encrypted_file(text):
            plain[key] = _run_sops(text, file_format, secret, ("data", key))
    if texts.get("sops_mac", "").startswith(_CIPHERTEXT):
        lines = {key: text for key, text in texts.items() if key.startswith("sops_") or text.startswith(_CIPHERTEXT)}
        plain.update(_decrypt_env_lines(lines, secret))
        data = {key: value for key, value in data.items() if key not in lines}
    if not plain:
        return secret
    return replace(secret, body={**secret.body, "data": data | encoded(plain)})


def _format_of_encrypted_file(text: str) -> str:
    """The format that sops must be told for this file, or "" if sops did not write it."""
    if _CIPHERTEXT in text:
        for file_format, mark in _FORMATS.items():
            if re.search(mark, text, re.MULTILINE):
                return file_format
    return ""


def _decrypt_env_lines(lines: dict[str, str], secret: Document) -> dict[str, bytes]:
    env_file = "".join(f"{key}={text}\n" for key, text in lines.items())
    plain = {}
    for line in _run_sops(env_file, "dotenv", secret, ("data", "sops_mac")).splitlines():
        name, _equals, value = line.partition(b"=")
        plain[name.decode()] = value
    return plain


def _run_sops(content: str, file_format: str, document: Document, path: FieldPath) -> bytes:
    require("sops", document.problem(path, "is encrypted with SOPS, and decrypting it"))
    formats = [f"--input-type={file_format}", f"--output-type={file_format}"]
    # As in Flux: kustomize adds namespaces and labels, which the checksum over the whole file would not survive.
    # Each value is still authenticated, together with its place.
    command = ["sops", "--decrypt", "--ignore-mac", *formats, "/dev/stdin"]
    try:
        return run_tool(command, content.encode())
    except ToolFailed as error:
        problem = (
            f"is encrypted with SOPS, and sops could not decrypt it (is SOPS_AGE_KEY_FILE or your key set?): {error}"
        )
        raise InvalidInput(document.problem(path, problem)) from None

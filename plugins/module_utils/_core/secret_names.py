"""Which names say that their value is a secret."""

from __future__ import annotations

import functools
import re
from itertools import pairwise

# Wherever they stand, as in PGPASSWORD.
_STEMS = re.compile(
    "passw(?:or)?d|passphrase|passcode|secret|token|credential|authorization|cookie|keyring|keytab|keyfile|kubeconfig"
    "|(?:api|access|private|encryption|master|license|signing|auth)key|(?:require|pg|db|store|key|ssh|bind)pass"
    "|(?:bind|root)pw|masterauth|dockerconfigjson|dockercfg|netrc"
)
_WHOLE_WORDS = {"pass", "pwd", "pw", "psk", "creds", "jwt", "bearer", "salt", "pepper", "sig", "signature"}
_LAST_WORDS = {"auth", "pin", "otp"}
_WORD_PAIRS = {("webhook", "url"), ("session", "id"), ("id", "rsa"), ("id", "ed25519"), ("id", "ecdsa")}
_KEY = ("key", "keys")
# Before "key", these mean the key of a label or a table, or one that anyone may see.
_BEFORE_A_HARMLESS_KEY = {"topology", "label", "annotation", "public", "partition", "sort", "values", "prior"}
_AFTER_A_SECRET_KEY = {"data", "pem", "json", "base64", "material", "txt"}
_REFERENCES = {"name", "names", "namespace", "ref", "refs", "selector"}
# Fields that hold the name of a Secret, and do not say so.
_NAMES_A_SECRET = re.compile(r"(?:existing|pull|tls|cert|from)secrets?$|^admincredentials$")
_SETTINGS = {
    *("type", "policy", "mode", "method", "enabled", "prefix"),
    *("seconds", "interval", "timeout", "ttl", "count", "size"),
}
_LOCATIONS = {"file", "path", "dir", "directory", "location", "key", "keyfile", "keyring", "keytab", "kubeconfig"}
_PATH = re.compile(r"\.{0,2}/[a-z][a-z0-9_.-]*(?:/[\w.$-]+)+/?")
_VARIABLE = re.compile(r"\$\{(?:env:)?[A-Z_][A-Z0-9_]*\}|\$\([A-Z_][A-Z0-9_]*\)")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+(?:64|25519)?")
# Only the end of a name counts, so that no key takes long.
_LONGEST_NAME = 320


def words_of(name: str) -> tuple[str, ...]:
    return _words(name[-_LONGEST_NAME:])


@functools.lru_cache(maxsize=8192)
def _words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name))


def last_word(name: str) -> str:
    return "".join(words_of(name)[-1:])


def is_sensitive(name: str) -> bool:
    return _is_sensitive(words_of(name))


def is_reference(name: str) -> bool:
    """Its value names another object."""
    return _is_reference(words_of(name))


@functools.lru_cache(maxsize=8192)
def _is_reference(words: tuple[str, ...]) -> bool:
    return bool(words) and (words[-1] in _REFERENCES or bool(_NAMES_A_SECRET.search("".join(words))))


@functools.lru_cache(maxsize=8192)
def _is_sensitive(words: tuple[str, ...]) -> bool:
    if not words or _is_reference(words):
        return False
    pairs = list(pairwise(words))
    return bool(
        _STEMS.search(" ".join(words))
        or _WHOLE_WORDS.intersection(words)
        or words[-1] in _LAST_WORDS
        or _WORD_PAIRS.intersection(pairs)
        or words in (("key",), ("keys",))
        or any(second in _KEY and first not in _BEFORE_A_HARMLESS_KEY for first, second in pairs)
        or any(first in _KEY and second in _AFTER_A_SECRET_KEY for first, second in pairs)
    )


def is_secret_name(name: str) -> bool:
    """Sensitive, and more than a setting of how a secret is handled, such as `tokenType`."""
    return _is_secret_name(name[-_LONGEST_NAME:])


@functools.lru_cache(maxsize=8192)
def _is_secret_name(name: str) -> bool:
    return is_sensitive(name) and last_word(name) not in _SETTINGS


def is_harmless(name: str, value: str) -> bool:
    """Under a sensitive name: a switch, a variable that is filled in later, or the path of a file."""
    if value in ("", "true", "false", "null") or _VARIABLE.fullmatch(value):
        return True
    return last_word(name) in _LOCATIONS and bool(_PATH.fullmatch(value))

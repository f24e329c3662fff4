"""Which names say that their value is a secret."""

from __future__ import annotations

import functools
import re
from itertools import pairwise

# Wherever they stand, as in PGPASSWORD.
_STEMS = re.compile(
    "passw(?:or|r)?d|passphrase|passcode|secret|token|credential|authorization|cookie|keyring|keytab|keyfile|kubeconfig"
    "|(?:api|access|private|encryption|master|license|signing|auth)key|(?:require|pg|db|store|key|ssh|bind)pass"
    "|masterauth|authtok|dockerconfigjson|dockercfg|netrc|userlist.txt|mnemonic|r[ow]community"
)
# As in ADMINPASS and APPKEY.
_RUN_TOGETHER = re.compile(r"[a-z]+(?:pass|pwd|pw|keys?)")
_ORDINARY_WORD = re.compile(r"(?:by|com|sur|over|multi|low|high)pass|(?:mon|tur|hoc|don|hot|val|pub|public)keys?")
_PASSWORD_ENDINGS = ("password", "passwd", "passphrase", "pass", "pwd", "pw")
_WHOLE_WORDS = {
    *("pass", "pwd", "pw", "psk", "creds", "jwt", "bearer", "salt", "pepper", "sig", "signature", "hmac"),
    *("jks", "p12", "pfx"),
}
_LAST_WORDS = {"auth", "pin", "otp", "pat"}
_WHOLE_NAMES = {"key", "keys", "community", "encrypt"}
_WORD_PAIRS = {
    *(("webhook", "url"), ("session", "id"), ("snmp", "community")),
    *(("auth", "users"), ("auth", "string"), ("auth", "hash"), ("auth", "value"), ("auth", "code")),
    *(("license", "code"), ("recovery", "codes"), ("seed", "phrase"), ("totp", "seed")),
    *(("id", "rsa"), ("id", "ed25519"), ("id", "ecdsa")),
}
_KEY = ("key", "keys")
# Before "key", these mean the key of a label or a table, or one that anyone may see.
_BEFORE_A_HARMLESS_KEY = {"topology", "label", "annotation", "public", "partition", "sort", "values"}
_AFTER_A_SECRET_KEY = {"data", "pem", "json", "base64", "material", "txt", "string", "value"}
_REFERENCES = {"name", "names", "namespace", "ref", "refs", "selector"}
_FIELD_OF_A_REFERENCE = re.compile(r"[a-z0-9](?:Names?|Namespace|Refs?|Selector)\Z")
# Fields that may hold the name of a Secret, and do not say so.
_MAY_NAME_A_SECRET = re.compile(r"(?:existing|pull|tls|cert|from)secrets?$|^admincredentials$")
_SETTINGS = {
    *("type", "policy", "mode", "method", "enabled", "stdin"),
    *("seconds", "interval", "timeout", "ttl", "count", "size"),
}
# These say where or how a secret is used. Other objects have the same values for good reasons.
_CIRCUMSTANCES = {
    *("domain", "url", "uri", "path", "dir", "directory", "host", "hostname", "endpoint", "address", "server", "port"),
    *("backend", "provider", "class", "driver", "algorithm", "issuer", "audience", "realm", "scope", "scopes"),
}
_BESIDE_A_PASSWORD = {"user", "username", "database", "role", "mechanism"}
_LOCATIONS = {"file", "path", "dir", "directory", "location", "key", "keyfile", "keyring", "keytab", "kubeconfig"}
_PATH = re.compile(r"\.{0,2}/[a-z][a-z0-9_.-]*(?:/[\w.$-]+)+/?")
_OBJECT_NAME = re.compile(r"[a-z0-9](?:[a-z0-9.-]{0,251}[a-z0-9])?")
_MADE_OF_WORDS = re.compile(r"(?:(?:[A-Za-z]++(?:\d{1,3}[a-z]?)?|\d{1,4})?(?:[ _./:-]|\Z)){1,20}")
_URL_WITH_A_PATH = re.compile(r"https?://[^/\s]+/\S")
_SWITCHES = ("", "true", "false", "null", "on", "off")
_SIGN_OF_CHANCE = re.compile(r"[\d!@#%^&*+~]|\w[:$]\w")
_NO_PASSWORD = re.compile(r"[/$<{-].*|.*:|\w+://.*|[a-z_.]+=[^=].*", re.DOTALL)
_VARIABLE = re.compile(r"\$\{(?:env:)?[A-Z_][A-Z0-9_]*\}|\$\([A-Z_][A-Z0-9_]*\)")
_WORD = re.compile(r"(?<![A-Za-z])p12|[A-Z]+(?![a-z])|[A-Z]?[a-z]+(?:64|25519)?")
# Only the end of a name counts, so that no key takes long.
_LONGEST_NAME = 320


def words_of(name: str) -> tuple[str, ...]:
    return _words(name[-_LONGEST_NAME:])


@functools.lru_cache(maxsize=8192)
def _words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name))


def last_word(name: str) -> str:
    return "".join(words_of(name)[-1:])


def is_reference(name: str) -> bool:
    """Its value names another object, if it is a name at all."""
    return last_word(name) in _REFERENCES or may_name_a_secret(name)


def may_name_a_secret(name: str) -> bool:
    """`existingSecret` usually does, but `TLS_SECRET` may as well be the secret itself."""
    return bool(_MAY_NAME_A_SECRET.search("".join(words_of(name))))


def is_object_name(value: object) -> bool:
    return isinstance(value, str) and bool(_OBJECT_NAME.fullmatch(value))


def is_made_of_words(value: str) -> bool:
    """As `k8s-app` and `tls.crt` are."""
    return bool(_MADE_OF_WORDS.fullmatch(value))


def reads_as_a_name(value: object) -> bool:
    """A password in hexadecimal is a valid name too. A name starts with a word, though it may end in a hash."""
    return is_object_name(value) and is_made_of_words(str(value).partition("-")[0])


def is_sensitive(name: str) -> bool:
    return last_word(name) not in _REFERENCES and _speaks_of_a_secret(name[-_LONGEST_NAME:])


@functools.lru_cache(maxsize=8192)
def _speaks_of_a_secret(name: str) -> bool:
    words = words_of(name)
    pairs = list(pairwise(words))
    return bool(words) and bool(
        _STEMS.search(name.lower())
        or _WHOLE_WORDS.intersection(words)
        or words[-1] in _LAST_WORDS
        or _WORD_PAIRS.intersection(pairs)
        or " ".join(words) in _WHOLE_NAMES
        or any(_RUN_TOGETHER.fullmatch(word) and not _ORDINARY_WORD.fullmatch(word) for word in words)
        or any(second in _KEY and first not in _BEFORE_A_HARMLESS_KEY for first, second in pairs)
        or any(first in _KEY and second in _AFTER_A_SECRET_KEY for first, second in pairs)
    )


def is_secret_name(name: str) -> bool:
    """Neither a setting of how a secret is handled, such as `tokenType`, nor a field such as `secretName`."""
    return _is_secret_name(name[-_LONGEST_NAME:])


@functools.lru_cache(maxsize=8192)
def _is_secret_name(name: str) -> bool:
    return _speaks_of_a_secret(name) and last_word(name) not in _SETTINGS and not _FIELD_OF_A_REFERENCE.search(name)


def is_password(name: str) -> bool:
    return last_word(name).endswith(_PASSWORD_ENDINGS)


def is_circumstance(name: str) -> bool:
    return last_word(name) in _CIRCUMSTANCES


def is_auth_section(name: str) -> bool:
    """It mixes secrets, under any name, with settings."""
    return last_word(name) == "auth"


def is_auth_setting(name: str) -> bool:
    word = last_word(name)
    return any(word in words for words in (_SETTINGS, _CIRCUMSTANCES, _REFERENCES, _BESIDE_A_PASSWORD))


def is_webhook(name: str, value: object) -> bool:
    """Whoever knows its address may post to it."""
    return isinstance(value, str) and "webhook" in name.lower() and bool(_URL_WITH_A_PATH.match(value))


def looks_random(word: str) -> bool:
    """More like a password than like a word, a path or an address."""
    return len(word) >= 6 and bool(_SIGN_OF_CHANCE.search(word)) and not _NO_PASSWORD.fullmatch(word)


def is_gibberish(word: str) -> bool:
    return looks_random(word) and not is_made_of_words(word)


def is_harmless(name: str, value: str) -> bool:
    """Under a sensitive name: a switch, a variable that is filled in later, a Secret's name or a file's path."""
    if value in _SWITCHES or _VARIABLE.fullmatch(value):
        return True
    if last_word(name) in _REFERENCES:
        return is_secret_name(name) and reads_as_a_name(value)
    return last_word(name) in _LOCATIONS and bool(_PATH.fullmatch(value))

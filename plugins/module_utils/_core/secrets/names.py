"""Which names say that their value is a secret."""

from __future__ import annotations

import functools
import re
from itertools import pairwise

# These count wherever they stand in a name, as in PGPASSWORD.
_STEMS = re.compile(
    "passw(?:or|r)?d|passphrase|passcode|secret|token|credential|authorization|cookie|keyring|keytab|keyfile|kubeconfig"
    "|(?:api|access|private|encryption|master|license|signing|auth)key|(?:require|pg|db|store|key|ssh|bind)pass"
    "|masterauth|authtok|dockerconfigjson|dockercfg|netrc|userlist.txt|mnemonic|r[ow]community"
)
# A word that ends in one, as in ADMINPASS and APPKEY, unless it is an ordinary word such as "bypass" or "monkey".
_RUN_TOGETHER = re.compile(r"[a-z]+(?:pass|pwd|pw|keys?)")
_ORDINARY_WORD = re.compile(r"(?:by|com|sur|over|multi|low|high)pass|(?:mon|tur|hoc|don|hot|val|pub|public)keys?")
_PASSWORD_ENDINGS = ("password", "passwd", "passphrase", "pass", "pwd", "pw")
# These count only as a whole word of a name, as its last word, as the whole name, or as two words in a row.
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
# After "key", these mean the key itself, as in `keyData`.
_AFTER_A_SECRET_KEY = {"data", "pem", "json", "base64", "material", "txt", "string", "value"}
# Last words that mean another object, as in `secretName` and `tokenRef`.
_REFERENCES = {"name", "names", "namespace", "ref", "refs", "selector"}
_FIELD_OF_A_REFERENCE = re.compile(r"[a-z0-9](?:Names?|Namespace|Refs?|Selector)\Z")
# Fields that may hold the name of a Secret, and do not say so.
_MAY_NAME_A_SECRET = re.compile(r"(?:existing|pull|tls|cert|from)secrets?$|^admincredentials$")
# Last words that say how a secret is handled, as in `tokenType` and `passwordTimeout`.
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
# Last words whose value may be only the path of a file, as in `passwordFile`.
_LOCATIONS = {"file", "path", "dir", "directory", "location", "key", "keyfile", "keyring", "keytab", "kubeconfig"}
# As in /etc/tls/tls.key and ../keys/admin.
_PATH = re.compile(r"\.{0,2}/[a-z][a-z0-9_.-]*(?:/[\w.$-]+)+/?")
_OBJECT_NAME = re.compile(r"[a-z0-9](?:[a-z0-9.-]{0,251}[a-z0-9])?")
# Words and short numbers with signs between them, as in `k8s-app` and `tls.crt`.
_MADE_OF_WORDS = re.compile(r"(?:(?:[A-Za-z]++(?:\d{1,3}[a-z]?)?|\d{1,4})?(?:[ _./:-]|\Z)){1,20}")
_URL_WITH_A_PATH = re.compile(r"https?://[^/\s]+/\S")
_SWITCHES = ("", "true", "false", "null", "on", "off")
# A digit or a sign that words do not have.
_SIGN_OF_CHANCE = re.compile(r"[\d!@#%^&*+~]|\w[:$]\w")
# A path, variable, placeholder or flag; a label that ends in a colon; a URL; or name=value.
_NO_PASSWORD = re.compile(r"[/$<{-].*|.*:|\w+://.*|[a-z_.]+=[^=].*", re.DOTALL)
# As in ${PASSWORD}, ${env:PASSWORD} and $(PASSWORD).
_VARIABLE = re.compile(r"\$\{(?:env:)?[A-Z_][A-Z0-9_]*\}|\$\([A-Z_][A-Z0-9_]*\)")
# One word of a name in any style. Digits are dropped, except in p12, base64 and ed25519.
_WORD = re.compile(r"(?<![A-Za-z])p12|[A-Z]+(?![a-z])|[A-Z]?[a-z]+(?:64|25519)?")
# Only the end of a name counts, so that no key takes long.
_LONGEST_NAME = 320


def words_of(name: str) -> tuple[str, ...]:
    """Splits a name into lower-case words. Both `dbPassword` and `DB_PASSWORD` give "db" and "password"."""
    return _words(name[-_LONGEST_NAME:])


@functools.lru_cache(maxsize=8192)
def _words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name))


def last_word(name: str) -> str:
    words = words_of(name)
    return words[-1] if words else ""


def is_reference(name: str) -> bool:
    """Whether the field's value names another object, if that value is a name at all."""
    return last_word(name) in _REFERENCES or may_name_a_secret(name)


def may_name_a_secret(name: str) -> bool:
    """Whether the field may hold a Secret's name. `existingSecret` usually does; `TLS_SECRET` may as well be secret."""
    return bool(_MAY_NAME_A_SECRET.search("".join(words_of(name))))


def is_object_name(value: object) -> bool:
    return isinstance(value, str) and bool(_OBJECT_NAME.fullmatch(value))


def is_made_of_words(value: str) -> bool:
    return bool(_MADE_OF_WORDS.fullmatch(value))


def reads_as_a_name(value: object) -> bool:
    """Whether the value is an object's name that starts with a word, though it may end in a hash.

    To be a valid name is not enough, since a password in hexadecimal is one too.
    """
    return is_object_name(value) and is_made_of_words(str(value).partition("-")[0])


def is_sensitive(name: str) -> bool:
    """Whether a name speaks of a secret and is no reference. Unlike `is_secret_name`, it takes `tokenType` too."""
    return last_word(name) not in _REFERENCES and _speaks_of_a_secret(name[-_LONGEST_NAME:])


@functools.lru_cache(maxsize=8192)
def _speaks_of_a_secret(name: str) -> bool:
    words = words_of(name)
    if not words:
        return False
    return bool(_STEMS.search(name.lower())) or _has_a_secret_word(words) or _has_a_secret_pair(words)


def _has_a_secret_word(words: tuple[str, ...]) -> bool:
    if _WHOLE_WORDS.intersection(words) or words[-1] in _LAST_WORDS or " ".join(words) in _WHOLE_NAMES:
        return True
    return any(_RUN_TOGETHER.fullmatch(word) and not _ORDINARY_WORD.fullmatch(word) for word in words)


def _has_a_secret_pair(words: tuple[str, ...]) -> bool:
    for first, second in pairwise(words):
        if (first, second) in _WORD_PAIRS:
            return True
        if second in _KEY and first not in _BEFORE_A_HARMLESS_KEY:
            return True
        if first in _KEY and second in _AFTER_A_SECRET_KEY:
            return True
    return False


def is_secret_name(name: str) -> bool:
    """Whether the value of this name is a secret. That of `tokenType` or `secretName` is not."""
    return _is_secret_name(name[-_LONGEST_NAME:])


@functools.lru_cache(maxsize=8192)
def _is_secret_name(name: str) -> bool:
    return _speaks_of_a_secret(name) and last_word(name) not in _SETTINGS and not _FIELD_OF_A_REFERENCE.search(name)


def is_password(name: str) -> bool:
    return last_word(name).endswith(_PASSWORD_ENDINGS)


def is_circumstance(name: str) -> bool:
    """Whether the name says where or how a secret is used, as `tokenEndpoint` does."""
    return last_word(name) in _CIRCUMSTANCES


def is_auth_section(name: str) -> bool:
    """Whether the name is that of a section such as `auth`, which mixes settings with secrets under any name."""
    return last_word(name) == "auth"


def is_auth_setting(name: str) -> bool:
    """Whether a name within an `auth` section is that of a setting, and so of no secret."""
    word = last_word(name)
    return any(word in words for words in (_SETTINGS, _CIRCUMSTANCES, _REFERENCES, _BESIDE_A_PASSWORD))


def is_webhook(name: str, value: object) -> bool:
    """Whether this is the address of a webhook. It is a secret, since whoever knows it may post to it."""
    return isinstance(value, str) and "webhook" in name.lower() and bool(_URL_WITH_A_PATH.match(value))


def looks_random(word: str) -> bool:
    """Whether the word is more like a password than like a word, a path or an address."""
    return len(word) >= 6 and bool(_SIGN_OF_CHANCE.search(word)) and not _NO_PASSWORD.fullmatch(word)


def is_gibberish(word: str) -> bool:
    return looks_random(word) and not is_made_of_words(word)


def is_harmless(name: str, value: str) -> bool:
    """Whether a value is no secret even under a sensitive name: a switch, a variable, a Secret's name or a path."""
    if value in _SWITCHES or _VARIABLE.fullmatch(value):
        return True
    if last_word(name) in _REFERENCES:
        return is_secret_name(name) and reads_as_a_name(value)
    return last_word(name) in _LOCATIONS and bool(_PATH.fullmatch(value))

"""The credentials that MongoDB stores in place of a password (RFC 5802)."""

from __future__ import annotations

import base64
import functools
import hashlib
import hmac
import stringprep
import unicodedata

from ..._core.errors import Refusal
from ..._core.objects import Json


def credentials(user: str, password: str, seed: str) -> Json:
    """Returns a user's credentials for both mechanisms.

    The salts follow from `seed`, so that the same password always gives the same configuration.
    """
    legacy = hashlib.md5(f"{user}:mongo:{password}".encode(), usedforsecurity=False).hexdigest()
    return {
        "scramSha1Creds": _derived("sha1", legacy, _salt(seed, "sha1", 16), 10000),
        "scramSha256Creds": _derived("sha256", _prepared(password), _salt(seed, "sha256", 28), 15000),
    }


def _salt(seed: str, algorithm: str, length: int) -> bytes:
    return hmac.digest(seed.encode(), f"salt for {algorithm}".encode(), "sha256")[:length]


@functools.cache
def _derived(algorithm: str, password: str, salt: bytes, iterations: int) -> Json:
    salted = hashlib.pbkdf2_hmac(algorithm, password.encode(), salt, iterations)
    parts = {
        "salt": salt,
        "storedKey": hashlib.new(algorithm, hmac.digest(salted, b"Client Key", algorithm)).digest(),
        "serverKey": hmac.digest(salted, b"Server Key", algorithm),
    }
    return {"iterationCount": iterations, **{name: base64.b64encode(part).decode() for name, part in parts.items()}}


def _prepared(password: str) -> str:
    """Applies SASLprep to the password, as drivers do when they log in."""
    if any(map(stringprep.in_table_c21_c22, password)):
        raise Refusal("the password of the application database holds a control character, which SCRAM forbids")
    # Table B.1 holds the characters that are dropped, and table C.1.2 the spaces outside ASCII.
    kept = [character for character in password if not stringprep.in_table_b1(character)]
    mapped = [" " if stringprep.in_table_c12(character) else character for character in kept]
    return unicodedata.ucd_3_2_0.normalize("NFKC", "".join(mapped))

"""A cluster's identity, and keys in Ceph's format."""

from __future__ import annotations

import base64
import re
import secrets
import struct
import time
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field

from .._core.errors import Refusal
from .._core.objects import Json, Ref, decoded
from .releases import Version

AES, AES256K = "aes", "aes256k"
ADMIN = "client.admin"
MONITORS = "mon."
ADMIN_CAPS = dict.fromkeys(("mon", "osd", "mds", "mgr"), "allow *")
_AES, _AES256K = (1, 16), (2, 32)
_FIELDS = ("fsid", "mon-secret", "ceph-username", "ceph-secret")


@dataclass(frozen=True)
class Identity:
    fsid: str
    monitor_key: str = field(repr=False)
    user: str
    admin_key: str = field(repr=False)

    @classmethod
    def within(cls, secret: Json) -> Identity:
        data = decoded(secret)
        if missing := [name for name in _FIELDS if not data.get(name)]:
            raise Refusal(f"{Ref.of(secret)} has lost {', '.join(missing)}; restore it from a backup")
        return cls(*(data[name] for name in _FIELDS))


# Stands in where check mode plans for a cluster that has no keys yet.
UNBORN = Identity("(not yet made)", "", ADMIN, "")


def new_key(version: Version) -> str:
    cipher, length = _AES256K if version.has_aes256k else _AES
    return base64.b64encode(
        struct.pack("<HIIH", cipher, int(time.time()), 0, length) + secrets.token_bytes(length)
    ).decode()


def type_of(key: str) -> str:
    # The first byte is the type, so `AQ` is type 1 and `Ag` is type 2.
    return AES256K if key.startswith("Ag") else AES


def key_in(keyring_text: str) -> str:
    """The first one; empty if there is none."""
    found = re.search(r"^\s*key\s*=\s*(\S+)", keyring_text, re.MULTILINE)
    return found[1] if found else ""


def new_identity(version: Version) -> dict[str, str]:
    return dict(zip(_FIELDS, (str(uuid.uuid4()), new_key(version), ADMIN, new_key(version)), strict=True))


def keyring(entity: str, key: str, caps: Mapping[str, str] | None = None) -> str:
    lines = [f"[{entity}]", f"key = {key}", *(f'caps {daemon} = "{cap}"' for daemon, cap in (caps or {}).items())]
    return "\n\t".join(lines) + "\n"

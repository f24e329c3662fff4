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
from typing import NamedTuple

from ..._core.errors import Refusal
from ..._core.objects import Json, Ref, decoded
from ..releases import Version

AES = "aes"
AES256K = "aes256k"
ADMIN = "client.admin"
# The entity whose key all monitors share.
MONITORS = "mon."
ADMIN_CAPS = {"mon": "allow *", "osd": "allow *", "mds": "allow *", "mgr": "allow *"}
# Stands in for a value that check mode cannot know, because only a real run makes it.
NOT_YET_MADE = "(not yet made)"

# The fields of the Secret rook-ceph-mon.
FSID_FIELD = "fsid"
MONITOR_KEY_FIELD = "mon-secret"
USER_FIELD = "ceph-username"
ADMIN_KEY_FIELD = "ceph-secret"


class _KeyFormat(NamedTuple):
    type_number: int
    secret_bytes: int


_AES_FORMAT = _KeyFormat(type_number=1, secret_bytes=16)
_AES256K_FORMAT = _KeyFormat(type_number=2, secret_bytes=32)


@dataclass(frozen=True)
class Identity:
    """The fsid and the two keys without which a cluster's data cannot be opened."""

    fsid: str
    monitor_key: str = field(repr=False)
    user: str
    admin_key: str = field(repr=False)

    @classmethod
    def within(cls, secret: Json) -> Identity:
        data = decoded(secret)
        missing = [name for name in (FSID_FIELD, MONITOR_KEY_FIELD, USER_FIELD, ADMIN_KEY_FIELD) if not data.get(name)]
        if missing:
            raise Refusal(f"{Ref.of(secret)} has lost {', '.join(missing)}; restore it from a backup")
        return cls(data[FSID_FIELD], data[MONITOR_KEY_FIELD], data[USER_FIELD], data[ADMIN_KEY_FIELD])


# Stands in where check mode plans for a cluster that has no keys yet.
PLACEHOLDER_IDENTITY = Identity(NOT_YET_MADE, "", ADMIN, "")


def new_identity(version: Version) -> dict[str, str]:
    """Makes the content of a new cluster's Secret rook-ceph-mon."""
    return {
        FSID_FIELD: str(uuid.uuid4()),
        MONITOR_KEY_FIELD: new_key(version),
        USER_FIELD: ADMIN,
        ADMIN_KEY_FIELD: new_key(version),
    }


def new_key(version: Version) -> str:
    """Makes a CephX key of the strongest type that this version knows."""
    key_format = _AES256K_FORMAT if version.has_aes256k else _AES_FORMAT
    # The type, the time of creation in seconds and nanoseconds, and the length of the secret.
    header = struct.pack("<HIIH", key_format.type_number, int(time.time()), 0, key_format.secret_bytes)
    return base64.b64encode(header + secrets.token_bytes(key_format.secret_bytes)).decode()


def type_of(key: str) -> str:
    # The first byte is the type, so `AQ` is type 1 and `Ag` is type 2.
    return AES256K if key.startswith("Ag") else AES


def key_in(keyring_text: str) -> str:
    """Returns the first key in a keyring, or "" if there is none."""
    match = re.search(r"^\s*key\s*=\s*(\S+)", keyring_text, re.MULTILINE)
    return match[1] if match else ""


def entity_in(keyring_text: str) -> str:
    """Returns the first entity in a keyring, or "" if there is none."""
    match = re.search(r"^\s*\[(\S+)\]", keyring_text, re.MULTILINE)
    return match[1] if match else ""


def keyring(entity: str, key: str, caps: Mapping[str, str] | None = None) -> str:
    """Returns the text of a keyring with one entity."""
    lines = [f"[{entity}]", f"key = {key}"]
    for daemon_type, cap in (caps or {}).items():
        lines.append(f'caps {daemon_type} = "{cap}"')
    return "\n\t".join(lines) + "\n"

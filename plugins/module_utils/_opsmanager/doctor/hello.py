"""Asking a mongod how far it has come, with its command `hello`.

That command needs no login and no lock, and so little of MongoDB's protocol that the collection needs no driver.
"""

from __future__ import annotations

import socket
import struct
from typing import Any, NamedTuple

from ..._core.objects import Json, dig

_OP_MSG = 2013
# The message's length, its id, the id that it answers, the operation, the flags, and the kind of its one section.
_HEADER = struct.Struct("<iiiiIB")
_LONGEST_REPLY = 2**20
# BSON's types.
_TEXT, _DOCUMENT, _ARRAY, _BINARY, _INT32 = 0x02, 0x03, 0x04, 0x05, 0x10
_FIXED_FORMATS = {
    0x01: "<d",
    0x07: "12s",  # an ObjectId
    0x08: "?",
    0x09: "<q",  # a date, in milliseconds since 1970
    0x0A: "0s",  # null
    _INT32: "<i",
    0x11: "<Q",  # a timestamp
    0x12: "<q",
}


class Hello(NamedTuple):
    is_primary: bool
    is_secondary: bool
    # When the primary wrote the last entry that this member has applied, in seconds since 1970.
    last_write: float | None = None
    # It may hear from one that we cannot reach.
    knows_a_primary: bool = False


def ask(connection: socket.socket) -> Hello:
    """Raises OSError if the connection fails, and ValueError if the reply is not a mongod's."""
    database = b"admin\0"
    fields = struct.pack("<B6si", _INT32, b"hello", 1) + struct.pack("<B4si", _TEXT, b"$db", len(database)) + database
    command = struct.pack("<i", len(fields) + 5) + fields + b"\0"
    connection.sendall(_HEADER.pack(_HEADER.size + len(command), 1, 0, _OP_MSG, 0, 0) + command)

    length, _id, _answers, operation, _flags, _section = _HEADER.unpack(_receive(connection, _HEADER.size))
    if operation != _OP_MSG or not _HEADER.size < length <= _LONGEST_REPLY:
        raise ValueError("it does not answer like a mongod")
    try:
        reply = _document(_receive(connection, length - _HEADER.size), 0)
    except (struct.error, IndexError, KeyError, ValueError, RecursionError):
        raise ValueError("its reply cannot be read") from None
    if not reply.get("ok"):
        raise ValueError(reply.get("errmsg", "it has turned the question down"))
    milliseconds = dig(reply, "lastWrite", "lastWriteDate")
    return Hello(
        is_primary=bool(reply.get("isWritablePrimary")),
        is_secondary=bool(reply.get("secondary")),
        last_write=milliseconds / 1000 if milliseconds else None,
        knows_a_primary=bool(reply.get("primary")),
    )


def _receive(connection: socket.socket, count: int) -> bytes:
    received = b""
    while len(received) < count:
        more = connection.recv(count - len(received))
        if not more:
            raise ConnectionError("the connection was closed")
        received += more
    return received


def _document(data: bytes, start: int) -> Json:
    """Reads the BSON document that begins at `start`."""
    fields = {}
    position = start + 4
    while value_type := data[position]:
        end_of_name = data.index(0, position + 1)
        name = data[position + 1 : end_of_name].decode()
        fields[name], size = _value(value_type, data, end_of_name + 1)
        position = end_of_name + 1 + size
    return fields


def _value(value_type: int, data: bytes, start: int) -> tuple[Any, int]:
    """Returns a value, and how many bytes it takes."""
    if value_type not in (_TEXT, _DOCUMENT, _ARRAY, _BINARY):
        layout = _FIXED_FORMATS[value_type]
        return struct.unpack_from(layout, data, start)[0], struct.calcsize(layout)
    (length,) = struct.unpack_from("<I", data, start)
    if value_type == _TEXT:
        return data[start + 4 : start + 3 + length].decode(errors="replace"), 4 + length
    if value_type == _BINARY:
        return None, 5 + length
    return _document(data, start), length

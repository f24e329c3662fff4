"""What kubectl makes of a scalar without quotes. A ValueError says why it makes nothing of it."""

from __future__ import annotations

import base64
import json
import math
import re
import struct
from decimal import Decimal
from typing import Any

_WORDS: dict[str, bool | float | None] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON"), True),
    **dict.fromkeys(("n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF"), False),
    **{f"{sign}.{word}": float(sign + word) for sign in ("", "+", "-") for word in ("inf", "Inf", "INF")},
    **dict.fromkeys((".nan", ".NaN", ".NAN"), math.nan),
}
_OCTAL = re.compile(r"[-+]?0[0-7]+")
# As in 42, 0x2A, 0o52 and 0b101010.
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,19}|0[xX][0-9a-fA-F]+|0[oO][0-7]+|0[bB][01]+)")
# As in 0b-101, which Go's YAML library takes.
_SIGN_AFTER_PREFIX = re.compile(r"0b([-+][01]+)")
# As in 1.5, .5 and 1e3.
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
# An underscore that is not between two digits.
_STRAY_UNDERSCORE = re.compile(r"(?<![0-9])_|_(?![0-9])")
_INT64 = range(-(2**63), 2**63)
_UINT64 = range(2**64)
_TAGGED_TYPES = {"int": (int,), "float": (int, float), "bool": (bool,), "null": (type(None),)}
# From here on, a float32 rounds to infinity.
_BEYOND_FLOAT32 = 2.0**128 - 2.0**103


def plain_scalar(text: str) -> Any:
    """Reads a scalar that has neither quotes nor a tag."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "+-.0123456789":
        return text
    if text[0] == "." and _STRAY_UNDERSCORE.search(text):
        return text
    digits = text.replace("_", "")
    whole = _as_integer(digits)
    if whole is not None:
        return whole
    if _FLOAT.fullmatch(digits) and math.isfinite(float(digits)):
        return float(digits)
    return text


def _as_integer(digits: str) -> int | None:
    """The whole number that the digits spell, if they spell one that fits in 64 bits."""
    if _OCTAL.fullmatch(digits):
        whole = int(digits, 8)
    elif _INTEGER.fullmatch(digits):
        whole = int(digits, 0)
    elif binary := _SIGN_AFTER_PREFIX.fullmatch(digits):
        whole = int(binary[1], 2)
        return whole if whole in _INT64 else None
    else:
        return None
    fits = whole in _INT64 or (whole in _UINT64 and digits[0] != "+")
    return whole if fits else None


def tagged_scalar(tag: str, text: str) -> Any:
    """Reads a scalar that has a tag, such as `!!binary`."""
    if tag in ("str", "timestamp", "!unsafe"):
        return text
    if tag == "binary":
        try:
            return base64.b64decode(re.sub("[\r\n]", "", text), validate=True).decode()
        except ValueError:
            raise ValueError("a !!binary value must be UTF-8 text in base64") from None
    if tag == "!vault":
        raise ValueError("a !vault value inside a manifest is not read; encrypt the whole file instead")
    if tag not in _TAGGED_TYPES:
        raise ValueError("a YAML tag that manifests do not have; quote text that starts with '!'")
    value = plain_scalar(text)
    if type(value) not in _TAGGED_TYPES[tag]:
        raise ValueError(f"the value is not what its tag !!{tag} says")
    return float(value) if tag == "float" else value


def as_value(scalar: Any) -> Any:
    """What a scalar is after kubectl's way through JSON, where 1.0 is 1 and only 64 bits are exact."""
    if not isinstance(scalar, int | float):
        return scalar
    if isinstance(scalar, int) and scalar in _INT64:
        return scalar
    number = float(scalar)
    if not math.isfinite(number):
        raise ValueError("a manifest cannot hold .inf or .nan as a number; put it in quotes")
    if number.is_integer() and abs(number) < 1e21:  # from there on, Go writes an exponent
        return int(Decimal(repr(number)))
    return number


def as_key(scalar: Any) -> str:
    """The text that kubectl makes of a scalar that stands as a key."""
    if isinstance(scalar, str):
        return scalar
    if isinstance(scalar, float):
        return _float_key(scalar)
    if scalar is None or scalar not in _INT64:
        raise ValueError("a key must be text; put it in quotes")
    return json.dumps(scalar)


def _float_key(number: float) -> str:
    """Writes a number as Go prints a float32, with the fewest digits that read back."""
    if math.isnan(number):
        return ".nan"
    if abs(number) >= _BEYOND_FLOAT32:
        return ".inf" if number > 0 else "-.inf"
    short = _float32(number)
    digits = next(count for count in range(1, 10) if _float32(_rounded(short, count)) == short)
    if abs(short) >= 1e6:
        return f"{short:.{digits - 1}e}"
    return f"{_rounded(short, digits):.{max(digits, 6)}g}"


def _rounded(number: float, digits: int) -> float:
    return float(f"{number:.{digits}g}")


def _float32(number: float) -> float:
    if abs(number) >= _BEYOND_FLOAT32:
        return math.inf
    return float(struct.unpack("f", struct.pack("f", number))[0])

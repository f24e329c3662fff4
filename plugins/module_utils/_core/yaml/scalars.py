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
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,19}|0[xX][0-9a-fA-F]+|0[oO][0-7]+|0[bB][01]+)")
_SIGN_AFTER_PREFIX = re.compile(r"0b([-+][01]+)")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_STRAY_UNDERSCORE = re.compile(r"(?<![0-9])_|_(?![0-9])")
_INT64, _UINT64 = range(-(2**63), 2**63), range(2**64)
_TAGGED_TYPES = {"int": (int,), "float": (int, float), "bool": (bool,), "null": (type(None),)}
_BEYOND_FLOAT32 = 2.0**128 - 2.0**103


def plain_scalar(text: str) -> Any:
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "+-.0123456789" or (text[0] == "." and _STRAY_UNDERSCORE.search(text)):
        return text
    digits = text.replace("_", "")
    if _OCTAL.fullmatch(digits) or _INTEGER.fullmatch(digits):
        whole = int(digits, 8 if _OCTAL.fullmatch(digits) else 0)
        if whole in _INT64 or (whole in _UINT64 and digits[0] != "+"):
            return whole
    elif (binary := _SIGN_AFTER_PREFIX.fullmatch(digits)) and int(binary[1], 2) in _INT64:
        return int(binary[1], 2)
    return number if _FLOAT.fullmatch(digits) and math.isfinite(number := float(digits)) else text


def tagged_scalar(tag: str, text: str) -> Any:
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
    if type(value := plain_scalar(text)) not in _TAGGED_TYPES[tag]:
        raise ValueError(f"the value is not what its tag !!{tag} says")
    return float(value) if tag == "float" else value


def as_value(scalar: Any) -> Any:
    """After kubectl's way through JSON, where 1.0 is 1 and only 64 bits are exact."""
    if not isinstance(scalar, int | float) or (isinstance(scalar, int) and scalar in _INT64):
        return scalar
    if not math.isfinite(number := float(scalar)):
        raise ValueError("a manifest cannot hold .inf or .nan as a number; put it in quotes")
    return int(Decimal(repr(number))) if number.is_integer() and abs(number) < 1e21 else number


def as_key(scalar: Any) -> str:
    if isinstance(scalar, str):
        return scalar
    if isinstance(scalar, float):
        return _float_key(scalar)
    if scalar is None or scalar not in _INT64:
        raise ValueError("a key must be text; put it in quotes")
    return json.dumps(scalar)


def _float_key(number: float) -> str:
    """As Go prints a float32: the fewest digits that read back."""
    if math.isnan(number) or abs(number) >= _BEYOND_FLOAT32:
        return ".nan" if math.isnan(number) else ".inf" if number > 0 else "-.inf"
    short = _float32(number)
    digits = next(count for count in range(1, 10) if _float32(float(f"{short:.{count}g}")) == short)
    return f"{float(f'{short:.{digits}g}'):.{max(digits, 6)}g}" if abs(short) < 1e6 else f"{short:.{digits - 1}e}"


def _float32(number: float) -> float:
    return float(struct.unpack("f", struct.pack("f", number))[0]) if abs(number) < _BEYOND_FLOAT32 else math.inf

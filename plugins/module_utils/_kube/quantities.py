"""Kubernetes' quantities, such as 500m and 2Gi."""

from __future__ import annotations

import re
from decimal import Decimal

from .._core.libraries import kubernetes

# The library alone is too lenient: it also takes -1, NaN, 1_000, 1K and an exponent of any size.
_NUMBER = r"\+?(\d{1,40}(\.\d{0,40})?|\.\d{1,40})"
_EXPONENT = r"[eE][-+]?\d{1,2}"
_UNIT = r"[KMGTPE]i|[numkMGTPE]"
_QUANTITY = re.compile(f"{_NUMBER}({_EXPONENT}|{_UNIT})?", re.ASCII)


def quantity(value: object) -> Decimal | None:
    """The amount that a value stands for, or None if it is no quantity or a negative one."""
    text = str(value)
    if not _QUANTITY.fullmatch(text):
        return None
    amount: Decimal = kubernetes.utils.parse_quantity(text)
    return amount

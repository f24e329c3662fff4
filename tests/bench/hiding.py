"""Whether the search for secrets stays linear: each piece of each shape, repeated, at two lengths."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator

from plugins.module_utils._core.secrets.redaction import masked_complaint, masked_log
from tests.unit.core.secrets.shapes import TEXTS

SHORT, LONG = 4_000, 32_000
# Linear gives 8, and quadratic 64.
TARGET = 16


def _texts() -> Iterator[tuple[str, str]]:
    """A beginning, and what is repeated after it."""
    for text in TEXTS:
        cuts = [found.end() for found in re.finditer(r"\w+|\W", text)]
        yield from (("", text[:cut]) for cut in cuts)
        yield from ((text[:cut], text[cut - 1]) for cut in cuts)


def _seconds(beginning: str, piece: str, length: int) -> float:
    text = beginning + piece * (length // len(piece))
    started = time.process_time()
    masked_log(text, 1)
    masked_complaint(text)
    return time.process_time() - started


def report() -> None:
    texts = set(_texts())
    slowest = sorted(texts, key=lambda each: _seconds(each[0], each[1], SHORT))[-60:]
    ratios = {each: _seconds(*each, 8 * LONG) / _seconds(*each, LONG) for each in slowest}
    print(f"\nHiding secrets: of {len(texts)} repetitive texts, the slowest at 8 times the length (target: {TARGET})")
    for each in sorted(ratios, key=ratios.__getitem__)[-3:]:
        print(f"  ratio {ratios[each]:5.1f}  {each}")


if __name__ == "__main__":
    report()

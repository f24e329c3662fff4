"""Finding the secrets in text of any format: configuration files, scripts, arguments, URLs and logs.

Each finder takes linear time. A pattern starts only at the start of a word, and a search goes on behind what it hid.
"""

from __future__ import annotations

import re

from .after_words import after_names, after_phrases
from .by_form import spans_by_form
from .in_assignments import after_a_quoted_name, assigned, assigned_to_several_words
from .in_commands import after_short_flags
from .in_structures import in_elements, in_pairs, in_sections
from .names import is_secret_name
from .spans import Span, joined

# Most texts are one plain word, in which no finder has anything to find.
_PLAIN_WORD = re.compile(r"[a-z0-9/.-]{0,15}|[A-Za-z0-9]{0,30}")
# Any word that could be a name. In a file within JSON, it may follow a written-out \n.
_POSSIBLE_NAME = re.compile(r"(?:\\n)?([\w.-]+)")


def secret_spans(text: str, is_log: bool = False) -> list[Span]:
    """Finds every secret in a text. A log has sentences, in which a colon is no assignment."""
    if _PLAIN_WORD.fullmatch(text):
        return []
    spans = [*after_phrases(text), *after_short_flags(text), *spans_by_form(text)]
    if _has_a_secret_name(text):
        spans += assigned(text, is_log)
        spans += assigned_to_several_words(text, is_log)
        spans += in_pairs(text)
        spans += after_a_quoted_name(text)
        spans += in_elements(text)
        spans += in_sections(text)
        spans += after_names(text)
    return joined(spans)


def _has_a_secret_name(text: str) -> bool:
    return any(map(is_secret_name, set(_POSSIBLE_NAME.findall(text))))


def argument_spans(line: str, has_directives: bool) -> list[Span]:
    """Finds what in a command line is secret because of the words before it."""
    return sorted([*after_names(line, has_directives), *after_short_flags(line), *after_phrases(line)])

"""Telling a word in a sentence from a name that is given a value."""

from __future__ import annotations

import re

from .names import is_gibberish, is_password, last_word, looks_random

_NEXT_WORD = re.compile(r"\S{0,500}")
_WORD_OF_A_SENTENCE = re.compile(
    r"(?:is|was|are|has|not|must|should|cannot|can|and|or|for|from|in|to|of|with|missing|required)(?!\S)"
)
# One word or one quoted text that ends its line, or the start of a block.
_LAST_ARGUMENT = re.compile(r"(?:\S{1,500}|\"[^\"\n]{1,500}\"|'[^'\n]{1,500}')[ \t;]*(?:[\r\n#]|\Z)|[{\[]")
# The start of a line such as `machine host password x`, in netrc, HAProxy and msmtp.
_LINE_OF_A_LOGIN = re.compile(r"[ \t]*(?:machine|default|login|user|username|account|set|stats)[ \t]")
# As in rook-ceph/mon-1.
_NAME_OF_AN_OBJECT = re.compile(r"[a-z0-9./-]+")
# What stands before a name in the middle of a sentence, as in `load `, `flag --` and `/etc/`.
_END_OF_A_WORD = re.compile(r"[\w:\"')\]] {1,8}(?:--?)?\Z|/\Z")
# A word, a path, or a status of HTTP.
_START_OF_A_CAUSE = re.compile(r"[A-Za-z/]|\d{3}\b")
# One word that ends its line.
_LONE_WORD = re.compile(r"[A-Za-z]?[a-z]\S*[ \t]*(?:[\r\n]|\Z)")


def _line_before(text: str, position: int) -> str:
    return text[max(position - 200, 0) : position].rpartition("\n")[2]


def _next_word(text: str, position: int) -> str:
    word = _NEXT_WORD.match(text, position)
    return word[0].strip("\"'\\()[]{},;.") if word else ""


def follows_the_word_header(text: str, name_start: int) -> bool:
    """Whether the name is that of a header, as in `proxy_set_header Authorization x`."""
    return _line_before(text, name_start).rstrip().lower().endswith(("header", "header set"))


def is_directive(text: str, name_start: int, name: str, value_start: int) -> bool:
    """Whether a name and the word after it are a setting.

    `requirepass x` is one, and `secret "login" not found` is not.
    """
    if _WORD_OF_A_SENTENCE.match(text, value_start):
        return False
    if _is_no_word_of_a_language(name) or follows_the_word_header(text, name_start):
        return True
    if name.lower() in ("password", "authorization") and text.startswith(("'", '"'), value_start):
        return True
    before = _line_before(text, name_start)
    starts_its_line = not before.strip()
    if starts_its_line and _LAST_ARGUMENT.match(text, value_start):
        return True
    if is_password(name) and _LINE_OF_A_LOGIN.match(before):
        return True
    value = _next_word(text, value_start)
    return looks_random(value) and not _may_name_an_object(name, value)


def _is_no_word_of_a_language(name: str) -> bool:
    return "_" in name or (name.isupper() and len(name) > 3)


def _may_name_an_object(name: str, value: str) -> bool:
    return last_word(name) in ("secret", "secrets", "key", "keys") and bool(_NAME_OF_AN_OBJECT.fullmatch(value))


def is_second_of_a_pair(text: str, value_start: int) -> bool:
    """Whether what follows a comma is a value, as in `{password, "x"}`, and not the next in a list of names."""
    return is_gibberish(_next_word(text, value_start).strip('<>"'))


def leads_to_a_cause(text: str, name_start: int, name: str, value_start: int) -> bool:
    """Whether a colon in a log brings a cause and not a value, as in `failed to load key: permission denied`."""
    is_mid_sentence = _END_OF_A_WORD.search(text, max(name_start - 12, 0), name_start)
    if not is_mid_sentence or not text.endswith(f"{name}: ", 0, value_start):
        return False
    if name.endswith("Authorization"):
        return False
    if is_password(name) and _LONE_WORD.match(text, value_start):
        return False
    return bool(_START_OF_A_CAUSE.match(text, value_start)) and not looks_random(_next_word(text, value_start))

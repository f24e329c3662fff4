"""Telling a word in a sentence from a name that is given a value."""

from __future__ import annotations

import re

from .secret_names import is_gibberish, is_password, last_word, looks_random

_NEXT_WORD = re.compile(r"\S{0,500}")
_WORD_OF_A_SENTENCE = re.compile(
    r"(?:is|was|are|has|not|must|should|cannot|can|and|or|for|from|in|to|of|with|missing|required)(?!\S)"
)
_LAST_ARGUMENT = re.compile(r"(?:\S{1,500}|\"[^\"\n]{1,500}\"|'[^'\n]{1,500}')[ \t;]*(?:[\r\n#]|\Z)|[{\[]")
# As in netrc, HAProxy and msmtp.
_LINE_OF_A_LOGIN = re.compile(r"[ \t]*(?:machine|default|login|user|username|account|set|stats)[ \t]")
_NAME_OF_AN_OBJECT = re.compile(r"[a-z0-9./-]+")
_END_OF_A_WORD = re.compile(r"[\w:\"')\]] {1,8}(?:--?)?\Z|/\Z")
_START_OF_A_CAUSE = re.compile(r"[A-Za-z/]|\d{3}\b")
_LONE_WORD = re.compile(r"[A-Za-z]?[a-z]\S*[ \t]*(?:[\r\n]|\Z)")


def _line_before(text: str, position: int) -> str:
    return text[max(position - 200, 0) : position].rpartition("\n")[2]


def _next_word(text: str, position: int) -> str:
    found = _NEXT_WORD.match(text, position)
    return found[0].strip("\"'\\()[]{},;.") if found else ""


def follows_the_word_header(text: str, name_start: int) -> bool:
    return _line_before(text, name_start).rstrip().lower().endswith(("header", "header set"))


def is_directive(text: str, name_start: int, name: str, value_start: int) -> bool:
    """`requirepass x`, and not `secret "login" not found`. There is only a space between name and value."""
    if _WORD_OF_A_SENTENCE.match(text, value_start):
        return False
    if "_" in name or (name.isupper() and len(name) > 3) or follows_the_word_header(text, name_start):
        return True
    if name.lower() in ("password", "authorization") and text.startswith(("'", '"'), value_start):
        return True
    before, value = _line_before(text, name_start), _next_word(text, value_start)
    if not before.strip() and _LAST_ARGUMENT.match(text, value_start):
        return True
    if is_password(name) and _LINE_OF_A_LOGIN.match(before):
        return True
    may_name_an_object = last_word(name) in ("secret", "secrets", "key", "keys")
    return looks_random(value) and not (may_name_an_object and _NAME_OF_AN_OBJECT.fullmatch(value))


def is_second_of_a_pair(text: str, value_start: int) -> bool:
    """`{password, "x"}`, and not the next in a list of names."""
    return is_gibberish(_next_word(text, value_start).strip('<>"'))


def leads_to_a_cause(text: str, name_start: int, name: str, value_start: int) -> bool:
    """In a log: `failed to load key: permission denied`."""
    is_mid_sentence = _END_OF_A_WORD.search(text, max(name_start - 12, 0), name_start)
    if not (is_mid_sentence and text.endswith(f"{name}: ", 0, value_start)) or name.endswith("Authorization"):
        return False
    if is_password(name) and _LONE_WORD.match(text, value_start):
        return False
    return bool(_START_OF_A_CAUSE.match(text, value_start)) and not looks_random(_next_word(text, value_start))

"""Where a value ends, in text whose format nobody has told us. In doubt it ends late, so that more is hidden.

No function looks more than one line past the position that it returns. A search through a long text therefore does not
read the same part again and again.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from .names import is_harmless
from .spans import Span

# In JSON within JSON within JSON, a quote comes with up to seven backslashes.
_MOST_BACKSLASHES = 7
# Python's triple quotes, or one quote with its backslashes.
_QUOTE = re.compile(r"\"\"\"|'''|\\{0,7}[\"'`]")
# What may follow a closing quote or bracket, if the value ends with it.
_AFTER_A_WHOLE_VALUE = re.compile(r"[\s,;)\]}>]|/>|\\[n\"]|\Z")
_JOINED_TO_MORE = re.compile(
    r"[ \t]++(?:[+.]|\|\|)[ \t]"  # "a" + "b"
    r"|, ?(?:'[^'\n]{1,200}'|\"[^\"\n]{1,200}\")[ \t]*+(?:[,\r\n]|\Z)"  # "a", "b"
    r"|[ \t]++\w[^\s=:]{0,200}+[ \t]*+(?:[\r\n]|\Z)"  # "a" b
)
_BRACKET_OR_QUOTE = re.compile(r"[\[\]{}()\"']")
# As in <<EOF and <<-'END'.
_HERE_DOCUMENT = re.compile(r"<<-?[ \t]*[\"']?(\w{1,40})")
_INDENTATION = re.compile(r"[ \t]*")
# With the dashes of list items, as in `  - - `.
_LINE_START = re.compile(r"[ \t]*(?:- +)*")
# A shell's word, in which a backslash escapes a space.
_WORD = re.compile(r"(?:\\.|[^\s\\])*")
# The rest of a line that holds only YAML's anchor, tag or comment, as in `&login # see below`.
_NO_VALUE_YET = re.compile(r"(?:[&!]\S*[ \t]*)?(?:#.*)?\r?")


class Indentation:
    """Gives the indentation of the line at a position. It reads each line once, so positions must only grow."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._line_end = -1
        self._width = 0

    def at(self, position: int) -> int:
        if position > self._line_end:
            line_start = self._text.rfind("\n", 0, position) + 1
            blanks = _LINE_START.match(self._text, line_start)
            self._width = len(blanks[0]) if blanks else 0
            self._line_end = line_end(self._text, position)
        return self._width


# Enough for the `":` that ends a name in JSON, and a line end after it.
_LOOK_BACK = 4
_DEEPEST_INDENT = 200


def unless_harmless(name: str, text: str, start: int, end: int) -> Iterator[Span]:
    """Yields the span of a value without its quotes, or nothing if the value is plainly no secret."""
    value = text[start:end].rstrip()
    if is_harmless(name, value.rstrip(",;").strip("\"'")):
        return
    end = start + len(value)
    is_quoted = len(value) > 2 and value[0] == value[-1] and value[0] in "\"'"
    if is_quoted:
        yield start + 1, end - 1
    else:
        yield start, end


def line_end(text: str, start: int) -> int:
    end = text.find("\n", start)
    return len(text) if end < 0 else end


def word_end(text: str, start: int) -> int:
    """Where one argument of a command ends."""
    end = quoted_end(text, start)
    if end and _AFTER_A_WHOLE_VALUE.match(text, end):
        return end
    word = _WORD.match(text, end or start)
    return word.end() if word else start


def quoted_end(text: str, start: int) -> int:
    """Where the quoted text that opens at `start` ends, or 0 if no quote opens there."""
    opening = _QUOTE.match(text, start)
    if not opening:
        return 0
    quote = opening[0].lstrip("\\")
    # In JSON within JSON, a quote comes with backslashes. The closing one has as many, after any escaped backslashes.
    # For example, \" opens with one backslash, and a backslash inside that text is then written as four.
    escapes = len(opening[0]) - len(quote)
    length_of_an_escaped_backslash = 2 * escapes + 2
    position = opening.end()
    while (next_quote := text.find(quote, position)) >= 0:
        between = text[position:next_quote]
        backslashes = len(between) - len(between.rstrip("\\"))
        position = next_quote + len(quote)
        if quote == "'" and text.startswith("'", position):  # doubled, as in YAML and SQL
            position += 1
        elif backslashes % length_of_an_escaped_backslash == escapes:
            return position
    return len(text)


def _bracket_end(text: str, start: int) -> int:
    """Where the bracket that opens at `start` is closed. Brackets in quotes do not count."""
    depth = 0
    position = start
    while sign := _BRACKET_OR_QUOTE.search(text, position):
        position = sign.end()
        if sign[0] in "\"'":
            position = quoted_end(text, _with_its_backslashes(text, sign.start()))
            continue
        depth += 1 if sign[0] in "[{(" else -1
        if depth == 0:
            return position
    return len(text)


def _with_its_backslashes(text: str, quote: int) -> int:
    start = quote
    while text[start - 1] == "\\" and quote - start < _MOST_BACKSLASHES:
        start -= 1
    return start


def value_end(text: str, start: int, indentation: int) -> int:
    """Where the value that starts at `start` ends. `indentation` is that of the line with its name."""
    if here_document := _HERE_DOCUMENT.match(text, start):
        closing = re.compile(rf"\n[ \t]*{here_document[1]}\b").search(text, start)
        return closing.end() if closing else len(text)
    is_bracketed = text.startswith(("[", "{", "("), start)
    end = _bracket_end(text, start) if is_bracketed else quoted_end(text, start)
    if end and _AFTER_A_WHOLE_VALUE.match(text, end) and not _JOINED_TO_MORE.match(text, end):
        return end
    return _block_end(text, end or start, indentation)


def _block_end(text: str, start: int, indentation: int) -> int:
    """Where the rest of the line ends, together with the lines that go on with it."""
    end = line_end(text, start)
    starts_below = bool(_NO_VALUE_YET.fullmatch(text, start, end))
    line_break = end
    while line_break < len(text):
        line_start = line_break + 1
        blanks = _INDENTATION.match(text, line_start)
        content = blanks.end() if blanks else line_start
        if text[content : content + 1] in ("", "\n", "\r"):  # a blank line ends nothing
            line_break = line_end(text, content)
            continue
        if _is_json_below(text, start, content):
            return _bracket_end(text, content) if text[content] in "[{" else quoted_end(text, content)
        depth = content - line_start
        follows_a_backslash = text[max(end - 2, start) : end].rstrip("\r").endswith("\\")
        # YAML lets a list stand at the depth of its key.
        is_list_item = starts_below and depth == indentation and text.startswith(("- ", "-\n", "#"), content)
        if not (depth > indentation or follows_a_backslash or is_list_item):
            break
        end = line_break = line_end(text, content)
    return end


def _is_json_below(text: str, start: int, content: int) -> bool:
    """Whether a JSON value starts at `content`. JSON may put one on the line below its name, at any depth."""
    follows_a_name = text[max(start - _LOOK_BACK, 0) : start].rstrip().endswith('":')
    return (
        follows_a_name
        and text[content] in '[{"'
        and content - start < _DEEPEST_INDENT
        and text[start:content].isspace()
    )

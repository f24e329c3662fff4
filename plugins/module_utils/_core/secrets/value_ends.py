"""Where a value ends, in text whose format nobody has told us. In doubt it ends late, so that more is hidden.

Each function reads no further than the end that it returns, or the line after it. That keeps a search linear.
"""

from __future__ import annotations

import re

Span = tuple[int, int]

_QUOTE = re.compile(r"\"\"\"|'''|\\{0,7}[\"'`]")
_AFTER_A_WHOLE_VALUE = re.compile(r"[\s,;)\]}>]|/>|\\[n\"]|\Z")
_JOINED_TO_MORE = re.compile(
    r"[ \t]++(?:[+.]|\|\|)[ \t]"  # "a" + "b"
    r"|, ?(?:'[^'\n]{1,200}'|\"[^\"\n]{1,200}\")[ \t]*+(?:[,\r\n]|\Z)"  # "a", "b"
    r"|[ \t]++\w[^\s=:]{0,200}+[ \t]*+(?:[\r\n]|\Z)"  # "a" b
)
_BRACKET_OR_QUOTE = re.compile(r"[\[\]{}()\"']")
_HERE_DOCUMENT = re.compile(r"<<-?[ \t]*[\"']?(\w{1,40})")
_INDENTATION = re.compile(r"[ \t]*")
_WORD = re.compile(r"(?:\\.|[^\s\\])*")
_NO_VALUE_YET = re.compile(r"(?:[&!]\S*[ \t]*)?(?:#.*)?\r?")


def line_end(text: str, start: int) -> int:
    end = text.find("\n", start)
    return len(text) if end < 0 else end


def word_end(text: str, start: int) -> int:
    """Of one argument of a command."""
    end = quoted_end(text, start)
    if end and _AFTER_A_WHOLE_VALUE.match(text, end):
        return end
    word = _WORD.match(text, end or start)
    return word.end() if word else start


def quoted_end(text: str, start: int) -> int:
    """0 if no quote opens there. In JSON within JSON, a quote comes with backslashes."""
    if not (opening := _QUOTE.match(text, start)):
        return 0
    mark, position = opening[0].lstrip("\\"), opening.end()
    escapes = len(opening[0]) - len(mark)
    while (found := text.find(mark, position)) >= 0:
        between = text[position:found]
        backslashes = len(between) - len(between.rstrip("\\"))
        position = found + len(mark)
        if mark == "'" and text.startswith("'", position):  # doubled, as in YAML and SQL
            position += 1
        elif backslashes % (2 * escapes + 2) == escapes:
            return position
    return len(text)


def _bracket_end(text: str, start: int) -> int:
    depth, position = 0, start
    while found := _BRACKET_OR_QUOTE.search(text, position):
        position = found.end()
        if found[0] in "\"'":
            opening = found.start()
            while text[opening - 1] == "\\" and found.start() - opening < 7:
                opening -= 1
            position = quoted_end(text, opening)
        else:
            depth += 1 if found[0] in "[{(" else -1
            if not depth:
                return position
    return len(text)


def value_end(text: str, start: int, indentation: int) -> int:
    """Of what is assigned at `start`, to a name whose line has that indentation."""
    if here_document := _HERE_DOCUMENT.match(text, start):
        closing = re.compile(rf"\n[ \t]*{here_document[1]}\b").search(text, start)
        return closing.end() if closing else len(text)
    end = _bracket_end(text, start) if text.startswith(("[", "{", "("), start) else quoted_end(text, start)
    if end and _AFTER_A_WHOLE_VALUE.match(text, end) and not _JOINED_TO_MORE.match(text, end):
        return end
    return _block_end(text, end or start, indentation)


def _block_end(text: str, start: int, indentation: int) -> int:
    """The rest of the line, and the lines that go on with it."""
    end = position = line_end(text, start)
    starts_below = bool(_NO_VALUE_YET.fullmatch(text, start, end))
    while position < len(text):
        blanks = _INDENTATION.match(text, position + 1)
        first = blanks.end() if blanks else position + 1
        depth = first - position - 1
        if text[first : first + 1] in ("", "\n", "\r"):
            position = line_end(text, first)
            continue
        if _is_json_below(text, start, first):
            return _bracket_end(text, first) if text[first] in "[{" else quoted_end(text, first)
        is_continued = text[max(end - 2, start) : end].rstrip("\r").endswith("\\")
        is_item = starts_below and depth == indentation and text.startswith(("- ", "-\n", "#"), first)
        if not (depth > indentation or is_continued or is_item):
            break
        end = position = line_end(text, first)
    return end


def _is_json_below(text: str, start: int, first: int) -> bool:
    """JSON may put a value on the next line, with any indentation."""
    follows_a_name = text[max(start - 4, 0) : start].rstrip().endswith('":')
    return follows_a_name and text[first] in '[{"' and first - start < 200 and text[start:first].isspace()

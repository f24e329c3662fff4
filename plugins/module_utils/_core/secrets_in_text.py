"""Finding the secrets in text of any format: configuration files, scripts, arguments, URLs and logs.

Each finder takes linear time. A pattern starts only at the start of a word, and a search goes on behind what it hid.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import partial

from .secret_names import is_auth_section, is_auth_setting, is_harmless, is_secret_name
from .secrets_by_form import spans_by_form
from .secrets_in_commands import BEFORE_A_PASSWORD, after_short_flags
from .sentences import follows_the_word_header, is_directive, is_second_of_a_pair, leads_to_a_cause
from .value_ends import Span, line_end, quoted_end, value_end, word_end

# In a file within JSON, a name may follow a written-out \n.
_NAME = r"(?:\\n|(?<![\w.-]))(?P<name>[\w.-]++)"
_NAMES = re.compile(r"(?:\\n)?([\w.-]+)")
_CLOSING = r"(?:\\{0,7}[\"'])?\]?"
_SIGN = r"=>|\|\|=|[:?+]=|=|:(?!//)|(?=\([\"'])|(?:\|\||\?\?|\| ?default\(?)(?= ?[\"'])"
_ASSIGNMENT = re.compile(rf"{_NAME}(?:\[\d*\])?{_CLOSING}[ \t]*(?:{_SIGN})[ \t]*")
_FIRST_OF_TWO_ARGUMENTS = re.compile(r"\(\s*+\\{0,7}[\"'](?P<name>[\w.-]++)\\{0,7}[\"']\s*+,\s*+(?=\\{0,7}[\"'])")
_ENTRY = re.compile(r"^[ \t]*+(?:- +)?(?:[\"']?(?P<name>[\w.@-]++)[\"']?:(?!\S)[ \t]*)?(?P<value>.*)", re.MULTILINE)
# A name of several words, as in `"password of db": x`.
_WORDY_ASSIGNMENT = re.compile(
    r"(?:^[ \t]*+|\")(?P<name>[\w.-]++(?:[ /][\w.-]++){1,7})(?:\"[ \t]*+[:=]|[ \t]*+=)[ \t]*", re.MULTILINE
)
_LINE_START = re.compile(r"[ \t]*(?:- +)*")
_END_OF_A_PARAMETER = re.compile(r"[&\s\"']|\Z")
_SECRET_MANIFEST = re.compile(r"\bkind\\{0,7}[\"']?: ?\\{0,7}[\"']?Secret\b")
_ALIAS = re.compile(r"\*([\w-]+)")
_ANCHOR = re.compile(r"(?<!\S)&([\w-]+)(?![\w-])[ \t]*")

_PAIR_PART = re.compile(
    rf"(?<![\w/])(?:(?:[Nn]ame|[Kk]ey|header){_CLOSING}[ \t]*[:=>][ \t]*\\{{0,7}}[\"']?(?P<name>[\w.-]+)"
    rf"|(?P<holder>[Vv]alues?|string(?=>)){_CLOSING}[ \t]*(?P<sign>[:=>])[ \t]*)"
)
_AFTER_A_WORD = re.compile(r"(?<=[\w#] )")
_BETWEEN_ITEMS = re.compile(r"[}>]|\n[ \t]*- ")
_ELEMENT = re.compile(r"<(?P<name>[A-Za-z_][\w.:-]*)(?P<attributes>\s[^<>]*)?>")
_NAMING_ATTRIBUTE = re.compile(r"\b(?:name|key)=[\"']([\w.-]+)")
_SECTION = re.compile(r"^[ \t]*\[\[?(?P<name>[\w.\"' -]+)\]\]?[ \t]*\r?$", re.MULTILINE)

_BEFORE_AN_ARGUMENT = re.compile(rf"{_NAME}(?P<gap>[\"']?,[ \t]*|[\"']?[ \t]*\\?\r?\n[ \t]*(?:- +)?|[ \t]+)")
_NEXT_FLAG = re.compile(r"[\"']?--?[a-z][a-z.-]*(?:[=\s\"']|\Z)")
_LINE_END = re.compile(r"[ \t;]*(?:[\r\n]|\Z)")
_END_OF_A_DIRECTIVE = re.compile(r";(?!\S)|[\r\n]|\Z")
_NGINX_TARGET = re.compile(r"(?:proxy|fastcgi|uwsgi|scgi|grpc|memcached)_pass\w*[ \t]+[^\s;]{1,300};")
_AFTER_A_PHRASE = re.compile(
    r"(?i:\bidentified (?:with \w+ )?by[ \t]+)"
    r"|(?i:\bset password for \S{1,100} ?= ?)"
    r"|\blogin[ \t]+\S{1,100}\s+password[ \t]+"
    r"|\b[Bb]earer[ \t]+(?![Tt]okens?\b)"
    r"|\bBasic[ \t]+(?=[A-Za-z0-9+/][a-z]*[A-Z0-9+/=])"
    r"|(?m:^[\w.*-]++:(?:\d{4,5}|\*):(?![0-9a-f]{1,4}:)[\w*-]++:[\w*@.-]++:)"  # a line of .pgpass
)
_USER_AND_PASSWORD = re.compile(r"\.(?:login|authenticate)\([\"'][^\"'\n]{1,100}[\"'], ?(?=[\"'])")
_BLOCK_WITH_A_LABEL = re.compile(r"(?<=\w )\"(?P<name>[\w.-]++)\" (?=\{)")
# Names that mean a secret only in one format: what marks the format, and what stands before a value.
_IN_ONE_FORMAT = {
    "LoginModule": re.compile(r"\buser_[\w.-]{1,100}+=(?=\\{0,7}\")"),  # JAAS
    "kty": re.compile(r"\"(?:k|d|p|q|dp|dq|qi)\\{0,7}\": ?(?=\\{0,7}\")"),  # a JSON web key
}

# Most texts are one plain word, in which no finder has anything to find.
_PLAIN = re.compile(r"[a-z0-9/.-]{0,15}|[A-Za-z0-9]{0,30}")


def secret_spans(text: str, is_log: bool = False) -> list[Span]:
    """A log has sentences, in which a colon is no assignment."""
    if _PLAIN.fullmatch(text):
        return []
    finders = [*_WITHOUT_NAMES]
    if any(map(is_secret_name, set(_NAMES.findall(text)))):
        finders += [partial(_assigned, is_log=is_log), partial(_assigned_to_several_words, is_log=is_log), *_BY_NAME]
    return joined(span for finder in finders for span in finder(text))


def argument_spans(line: str, has_directives: bool) -> list[Span]:
    """What is secret because of the words before it."""
    return sorted([*_as_arguments(line, has_directives), *after_short_flags(line), *_after_phrases(line)])


def joined(spans: Iterable[Span]) -> list[Span]:
    """In order, with those that overlap as one."""
    result: list[Span] = []
    for start, end in sorted(span for span in spans if span[0] < span[1]):
        if result and start <= result[-1][1]:
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        else:
            result.append((start, end))
    return result


class _Indentation:
    """Of the line at a position, for positions that only grow."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._line_end = -1
        self._width = 0

    def at(self, position: int) -> int:
        if position > self._line_end:
            start = self._text.rfind("\n", 0, position) + 1
            blanks = _LINE_START.match(self._text, start)
            self._width = len(blanks[0]) if blanks else 0
            self._line_end = line_end(self._text, position)
        return self._width


def _unless_harmless(name: str, text: str, start: int, end: int) -> Iterator[Span]:
    value = text[start:end].rstrip()
    if not is_harmless(name, value.rstrip(",;").strip("\"'")):
        is_quoted = len(value) > 2 and value[0] == value[-1] and value[0] in "\"'"
        yield start + is_quoted, start + len(value) - is_quoted


def _assigned(text: str, is_log: bool) -> Iterator[Span]:
    """`name: value` and `name = value`, in YAML, JSON, TOML, INI, env files, headers, queries and attributes."""
    data_fields = ("data", "stringData") if _SECRET_MANIFEST.search(text) else ()
    indentation, position, section_end, aliases = _Indentation(text), 0, 0, set()
    while found := _ASSIGNMENT.search(text, position):
        name, start, position = found["name"], found.end(), found.end()
        if not (is_secret_name(name) or name in data_fields):
            continue
        if is_log and leads_to_a_cause(text, found.start("name"), name, start):
            continue
        if is_auth_section(name) and _LINE_END.match(text, start):
            if start > section_end:
                section_end = value_end(text, start, indentation.at(found.start()))
                yield from _in_auth_section(text, start, section_end)
            continue
        if text.startswith(("?", "&"), max(found.start() - 1, 0)) and not quoted_end(text, start):
            stop = _END_OF_A_PARAMETER.search(text, start)
            position = stop.start() if stop else len(text)
        else:
            position = value_end(text, start, indentation.at(found.start()))
        aliases.update(_ALIAS.findall(text, start, position))
        yield from _unless_harmless(name, text, start, position)
    if aliases:
        yield from _anchored(text, aliases)


def _in_auth_section(text: str, start: int, end: int) -> Iterator[Span]:
    for entry in _ENTRY.finditer(text, start, end):
        name = entry["name"] or ""
        if not (is_auth_setting(name) or entry["value"].startswith("#")):
            yield from _unless_harmless(name, text, *entry.span("value"))


def _after_a_quoted_name(text: str) -> Iterator[Span]:
    """`define("DB_PASSWORD", "x")`, and Terraform's `variable "db_password" {`."""
    for pattern in (_FIRST_OF_TWO_ARGUMENTS, _BLOCK_WITH_A_LABEL):
        position = 0
        while found := pattern.search(text, position):
            position = found.end()
            if is_secret_name(found["name"]):
                position = value_end(text, position, len(text))
                yield from _unless_harmless(found["name"], text, found.end(), position)


def _assigned_to_several_words(text: str, is_log: bool) -> Iterator[Span]:
    indentation, position = _Indentation(text), 0
    while found := _WORDY_ASSIGNMENT.search(text, position):
        position = found.end()
        is_a_flag = " -" in f" {found['name']}"
        is_a_field_after_a_sentence = is_log and text.startswith("=", found.end("name"))
        if is_secret_name(found["name"]) and not (is_a_flag or is_a_field_after_a_sentence):
            position = value_end(text, position, indentation.at(found.start()))
            yield from _unless_harmless(found["name"], text, found.end(), position)


def _anchored(text: str, aliases: set[str]) -> Iterator[Span]:
    """`password: *login` has its value at `&login`."""
    indentation, position = _Indentation(text), 0
    while found := _ANCHOR.search(text, position):
        position = found.end()
        if found[1] in aliases:
            is_item = text.endswith("- ", 0, found.start())
            position = value_end(text, position, indentation.at(found.start()) - 2 * is_item)
            yield found.end(), position


def _paired(text: str) -> Iterator[Span]:
    """A `value` beside a sensitive `name`, in either order."""
    indentation, position, name = _Indentation(text), 0, ""
    # A value that came with no name before it: where it starts, and its indentation.
    unnamed: tuple[int, int] | None = None
    while found := _PAIR_PART.search(text, position):
        position = found.end()
        if found["name"]:
            is_in_a_remark = ":" in found[0] and _AFTER_A_WORD.match(text, found.start())
            if name and is_in_a_remark:
                continue
            name = found["name"] if is_secret_name(found["name"]) else ""
            if name and unnamed:
                yield from _value_before_its_name(text, *unnamed, found.start())
            unnamed = None
        elif not name:
            unnamed = (position, indentation.at(found.start()))
        else:
            if found["sign"] == ">":
                position = _element_end(text, found.end(), found["holder"])
            else:
                position = value_end(text, found.end(), indentation.at(found.start()))
            yield from _unless_harmless(name, text, found.end(), position)
            name = ""


def _value_before_its_name(text: str, start: int, indentation: int, name_start: int) -> Iterator[Span]:
    between = text[start:name_start]
    length = value_end(between, 0, indentation)
    if not _BETWEEN_ITEMS.search(between, length):
        yield start, start + length


def _element_end(text: str, start: int, name: str) -> int:
    end = text.find(f"</{name}", start)
    return len(text) if end < 0 else end


def _in_elements(text: str) -> Iterator[Span]:
    position = 0
    while found := _ELEMENT.search(text, position):
        position, attributes = found.end(), found["attributes"] or ""
        names = [name for name in (found["name"], *_NAMING_ATTRIBUTE.findall(attributes)) if is_secret_name(name)]
        if names and not attributes.endswith("/"):
            position = _element_end(text, position, found["name"])
            yield from _unless_harmless(names[0], text, found.end(), position)


def _in_sections(text: str) -> Iterator[Span]:
    """All of `[credentials]`, in INI and TOML."""
    headers = list(_SECTION.finditer(text))
    for index, header in enumerate(headers):
        if is_secret_name(header["name"]) and not is_auth_section(header["name"]):
            end = headers[index + 1].start() if index + 1 < len(headers) else len(text)
            yield header.end() + 1, header.end() + len(text[header.end() : end].rstrip())


def _as_arguments(text: str, has_directives: bool = True) -> Iterator[Span]:
    """`--password x`, and files that have no sign between name and value, such as Redis's."""
    position = 0
    while found := _BEFORE_AN_ARGUMENT.search(text, position):
        name, start, position = found["name"], found.end(), found.end()
        if not is_secret_name(name) or _NEXT_FLAG.match(text, start) or text.startswith(("=", ":"), start):
            continue
        if name.startswith("-") or (has_directives and _is_directive(text, found)):
            position = _argument_end(text, found)
            yield from _unless_harmless(name, text, start, position)


def _is_directive(text: str, found: re.Match[str]) -> bool:
    if "," in found["gap"]:
        return is_second_of_a_pair(text, found.end())
    if found["gap"].strip(" \t") or _NGINX_TARGET.match(text, found.start("name")):
        return False
    return is_directive(text, found.start(), found["name"], found.end())


def _argument_end(text: str, found: re.Match[str]) -> int:
    start = found.end()
    if text.startswith(("{", "["), start):
        return value_end(text, start, 0)
    end = word_end(text, start)
    if follows_the_word_header(text, found.start()) and not text.startswith(("'", '"'), start):
        stop = _END_OF_A_DIRECTIVE.search(text, max(start, end - 1))
        return stop.start() if stop else end
    return end - text.endswith(";", start, end)


def _after_phrases(text: str) -> Iterator[Span]:
    of_its_format = [pattern for mark, pattern in _IN_ONE_FORMAT.items() if mark in text]
    for pattern in (_AFTER_A_PHRASE, BEFORE_A_PASSWORD, _USER_AND_PASSWORD, *of_its_format):
        position = 0
        while found := pattern.search(text, position):
            position = word_end(text, found.end())
            yield from _unless_harmless("", text, found.end(), position)


_BY_NAME = (_paired, _after_a_quoted_name, _in_elements, _in_sections, _as_arguments)
_WITHOUT_NAMES = (_after_phrases, after_short_flags, spans_by_form)

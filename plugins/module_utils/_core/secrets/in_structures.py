"""Finding the secrets in structures of a text: pairs of a name and a value, XML's elements, and INI's sections."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from .in_assignments import AFTER_A_NAME
from .names import is_auth_section, is_secret_name
from .spans import Span
from .value_ends import Indentation, unless_harmless, value_end

_HALF_OF_A_PAIR = re.compile(
    # name: PASSWORD, key="password" or <name>password
    rf"(?<![\w/])(?:(?:[Nn]ame|[Kk]ey|header){AFTER_A_NAME}[ \t]*[:=>][ \t]*\\{{0,7}}[\"']?(?P<name>[\w.-]+)"
    # value:, value=, <value> or <string>
    rf"|(?P<holder>[Vv]alues?|string(?=>)){AFTER_A_NAME}[ \t]*(?P<sign>[:=>])[ \t]*)"
)
_AFTER_A_WORD = re.compile(r"(?<=[\w#] )")
# The end of an object or an element, or the dash of the next item.
_BETWEEN_ITEMS = re.compile(r"[}>]|\n[ \t]*- ")
# As in <password> and <entry key="password">.
_ELEMENT = re.compile(r"<(?P<name>[A-Za-z_][\w.:-]*)(?P<attributes>\s[^<>]*)?>")
_NAMING_ATTRIBUTE = re.compile(r"\b(?:name|key)=[\"']([\w.-]+)")
# A line such as [credentials] or [[auth.tokens]].
_SECTION = re.compile(r"^[ \t]*\[\[?(?P<name>[\w.\"' -]+)\]\]?[ \t]*\r?$", re.MULTILINE)


class _UnnamedValue(NamedTuple):
    """A value that came with no name before it. Its name may follow."""

    start: int
    indentation: int


def in_pairs(text: str) -> Iterator[Span]:
    """Finds a `value` beside a sensitive `name`, in either order."""
    indentation = Indentation(text)
    # The sensitive name whose value is still to come, or else the value whose name is.
    secret_name = ""
    unnamed: _UnnamedValue | None = None
    position = 0
    while half := _HALF_OF_A_PAIR.search(text, position):
        position = half.end()
        if half["name"]:
            if secret_name and _is_in_a_remark(text, half):
                continue
            secret_name = half["name"] if is_secret_name(half["name"]) else ""
            if secret_name and unnamed:
                yield from _value_before_its_name(text, unnamed, half.start())
            unnamed = None
        elif secret_name:
            position = _paired_value_end(text, half, indentation)
            yield from unless_harmless(secret_name, text, half.end(), position)
            secret_name = ""
        else:
            unnamed = _UnnamedValue(position, indentation.at(half.start()))


def _is_in_a_remark(text: str, name: re.Match[str]) -> bool:
    """Whether `name:` is only part of a comment or a description, as in `# the key: see below`."""
    return ":" in name[0] and bool(_AFTER_A_WORD.match(text, name.start()))


def _paired_value_end(text: str, holder: re.Match[str], indentation: Indentation) -> int:
    if holder["sign"] == ">":
        return _element_end(text, holder.end(), holder["holder"])
    return value_end(text, holder.end(), indentation.at(holder.start()))


def _value_before_its_name(text: str, value: _UnnamedValue, name_start: int) -> Iterator[Span]:
    """Yields the value's span, unless it belongs to an earlier item than the name."""
    between = text[value.start : name_start]
    length = value_end(between, 0, value.indentation)
    if not _BETWEEN_ITEMS.search(between, length):
        yield value.start, value.start + length


def _element_end(text: str, start: int, name: str) -> int:
    end = text.find(f"</{name}", start)
    return len(text) if end < 0 else end


def in_elements(text: str) -> Iterator[Span]:
    """Finds the content of XML elements that have a sensitive name, as their own or in an attribute."""
    position = 0
    while element := _ELEMENT.search(text, position):
        position = element.end()
        attributes = element["attributes"] or ""
        names = [element["name"], *_NAMING_ATTRIBUTE.findall(attributes)]
        secret_names = [name for name in names if is_secret_name(name)]
        has_content = not attributes.endswith("/")
        if secret_names and has_content:
            position = _element_end(text, position, element["name"])
            yield from unless_harmless(secret_names[0], text, element.end(), position)


def in_sections(text: str) -> Iterator[Span]:
    """Finds all of a section such as `[credentials]`, in INI and TOML."""
    headers = list(_SECTION.finditer(text))
    for index, header in enumerate(headers):
        if is_secret_name(header["name"]) and not is_auth_section(header["name"]):
            is_last = index + 1 == len(headers)
            end = len(text) if is_last else headers[index + 1].start()
            content = text[header.end() : end].rstrip()
            yield header.end() + 1, header.end() + len(content)

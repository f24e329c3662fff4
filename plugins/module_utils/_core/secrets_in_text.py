"""Finding the secrets in text of any format: configuration files, scripts, arguments, URLs and logs.

Each finder takes linear time. A pattern starts only at the start of a word, and a search goes on behind what it hid.
"""

from __future__ import annotations

import base64
import binascii
import re
from collections.abc import Iterable, Iterator
from functools import partial

from .secret_names import is_auth_section, is_auth_setting, is_harmless, is_secret_name
from .secrets_in_commands import BEFORE_A_PASSWORD, after_short_flags
from .sentences import follows_the_word_header, is_directive, leads_to_a_cause
from .value_ends import Span, line_end, quoted_end, value_end, word_end

# In a file within JSON, a name may follow a written-out \n.
_NAME = r"(?:\\n|(?<![\w.-]))(?P<name>[\w.-]++)"
_NAMES = re.compile(r"(?:\\n)?([\w.-]+)")
_CLOSING = r"(?:\\{0,7}[\"'])?\]?"
_SIGN = r"=>|[:?+]=|=|:(?!//)|(?=\([\"'])|(?:\|\||\?\?|\| ?default\(?)(?= ?[\"'])"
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
    r"|\blogin[ \t]+\S{1,100}\s+password[ \t]+"
    r"|\b[Bb]earer[ \t]+(?![Tt]okens?\b)"
    r"|\bBasic[ \t]+(?=[A-Za-z0-9+/][a-z]*[A-Z0-9+/=])"
    r"|(?m:^[\w.*-]++:(?:\d{4,5}|\*):(?![0-9a-f]{1,4}:)[\w*-]++:[\w*@.-]++:)"  # a line of .pgpass
)
_USER_AND_PASSWORD = re.compile(r"\.(?:login|authenticate)\([\"'][^\"'\n]{1,100}[\"'], ?(?=[\"'])")
_REDIS_USER = re.compile(r"(?:^[ \t]*+user|\b(?i:setuser)) \S++(?P<rules> .*)", re.MULTILINE)
_REDIS_PASSWORD = re.compile(r"(?<= [<>])\S+|(?<= [#!])[0-9a-f]{64}")
_WEBHOOK = re.compile(
    r"(?i:webhook)[\w-]{0,30}+[\\\"':=,\s]{1,40}+(?:value[\\\"':=\s]{1,8})?https?://[\w.:-]++/(?P<by_name>[^\s\"'\\<]+)"
    r"|https?://[\w.:-]++(?:/[\w.-]{1,40}){0,3}?/(?:(?:web)?hook(?:s|b2)?/|bot\d+:)(?P<by_path>[^\s\"'\\<]{8,})"
)

_WORD_WITH_AT = re.compile(r"(?<![^\s\"])[^\s\"@]*@[^\s\"]*")
_URL_START = re.compile("://")
# With these, what stands alone before the @ is the name of a user or a container. With others, it is a token.
_SCHEME_WITH_A_USER = re.compile(r"(?:ssh|git|ftp|rsync|postgres|mysql|mariadb|mongodb|abfs|wasb)[a-z0-9+]*://\Z")
_PASSWORD_WITH_A_QUOTE = re.compile(r"://[^/:@\s\"]*+:(?!\d+\")([^/@\s\"]*+\"[^/@\s]*+)@")
_NO_LOGIN = re.compile(r"@sha\d+:[0-9a-f]*")
_PEM_EDGE = re.compile(r"-----(BEGIN|END) ([A-Z0-9 ]{1,60})-----")
_ENCODED_PEM = re.compile(r"(?<![A-Za-z0-9+/])LS0tLS1CRUdJTi[A-Za-z0-9+/]*=*")
CEPH_KEY = re.compile(r"\bA[Qg][A-D][A-Za-z0-9+/]{35,60}=*")
_KNOWN_FORMS = re.compile(
    r"(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"  # a JSON web token
    r"|\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|hv[sb]\.|sk_live_|sha256~|AGE-SECRET-KEY-)[\w-]{10,}"
    r"|\b(?:sk-(?:proj|ant)-|AIza|glsa_|dckr_pat_|pypi-Ag|whsec_)[\w-]{16,}"
    r"|\$(?:2[aby]|apr1|[156y]|argon2id?)\$[\w./$=,+]{12,}"  # the hash of a password
    r"|(?<=hooks\.slack\.com/services/)[\w/]+"
)
# Most texts are one plain word, in which no finder has anything to find.
_PLAIN = re.compile(r"[a-z0-9/.-]{0,15}|[A-Za-z0-9]{0,30}")


def secret_spans(text: str, is_log: bool = False) -> list[Span]:
    """A log has sentences, in which a colon is no assignment."""
    if _PLAIN.fullmatch(text):
        return []
    finders = [*_BY_FORM]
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


def _in_calls(text: str) -> Iterator[Span]:
    """`define("DB_PASSWORD", "x")`."""
    position = 0
    while found := _FIRST_OF_TWO_ARGUMENTS.search(text, position):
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
            if name and text.endswith("# ", 0, found.start()):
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
    for pattern in (_AFTER_A_PHRASE, BEFORE_A_PASSWORD, _USER_AND_PASSWORD):
        position = 0
        while found := pattern.search(text, position):
            position = word_end(text, found.end())
            yield from _unless_harmless("", text, found.end(), position)


def _in_redis_users(text: str) -> Iterator[Span]:
    for user in _REDIS_USER.finditer(text):
        yield from (password.span() for password in _REDIS_PASSWORD.finditer(text, *user.span("rules")))


def _in_webhooks(text: str) -> Iterator[Span]:
    for found in _WEBHOOK.finditer(text) if "://" in text else ():
        yield found.span("by_name" if found["by_name"] else "by_path")


def _in_logins(text: str) -> Iterator[Span]:
    """`user:password@host`, with or without a scheme. The password may hold any sign, so the last @ counts."""
    if "@" not in text:
        return
    yield from (found.span(1) for found in _PASSWORD_WITH_A_QUOTE.finditer(text))
    for word in _WORD_WITH_AT.finditer(text):
        starts = [scheme.end() for scheme in _URL_START.finditer(text, *word.span())]
        for start, end in zip(starts or [word.start()], [*starts[1:], word.end()], strict=True):
            at = text.rfind("@", start, end)
            if at < 0 or _NO_LOGIN.match(text, at):
                continue
            if (colon := text.find(":", start, at)) >= 0:
                if text[start:colon] != "mailto":
                    yield colon + 1, at
            elif starts and _is_token_in_place_of_a_user(text, start, at):
                yield start, at


def _is_token_in_place_of_a_user(text: str, start: int, at: int) -> bool:
    return text.find("/", start, at) < 0 and not _SCHEME_WITH_A_USER.search(text, max(start - 30, 0), start)


def _private_keys(text: str) -> Iterator[Span]:
    """A log may have lost the first line of one, or the last."""
    start, is_open = 0, False
    for edge in _PEM_EDGE.finditer(text):
        is_private = "PRIVATE" in edge[2] or ("KEY" in edge[2] and "PUBLIC" not in edge[2])
        if is_open or (is_private and edge[1] == "END"):
            yield start, edge.start()
        start, is_open = edge.end(), is_private and edge[1] == "BEGIN"
    if is_open:
        yield start, len(text)
    for found in _ENCODED_PEM.finditer(text) if "LS0t" in text else ():
        try:
            is_private = b"PRIVATE" in base64.b64decode(found[0] + "==")
        except binascii.Error:
            is_private = True
        if is_private:
            yield found.span()


def _by_their_form(text: str) -> Iterator[Span]:
    return (found.span() for pattern in (CEPH_KEY, _KNOWN_FORMS) for found in pattern.finditer(text))


_BY_NAME = (_paired, _in_calls, _in_elements, _in_sections, _as_arguments)
_BY_FORM = (_after_phrases, after_short_flags, _in_redis_users, _in_logins, _in_webhooks, _private_keys, _by_their_form)

"""Finding the secrets that their form gives away: in URLs, PEM keys and tokens. Each finder takes linear time."""

from __future__ import annotations

import base64
import binascii
import re
from collections.abc import Iterator

from .value_ends import Span

_REDIS_USER = re.compile(r"(?:^[ \t]*+user|\b(?i:setuser)) \S++(?P<rules> .*)", re.MULTILINE)
_REDIS_PASSWORD = re.compile(r"(?<= [<>])\S+|(?<= [#!])[0-9a-f]{64}")
_WEBHOOK = re.compile(
    r"(?i:webhook)[\w-]{0,30}+[\\\"':=,\s]{1,40}+(?:value[\\\"':=\s]{1,8})?https?://[\w.:-]++/(?P<by_name>[^\s\"'\\<]+)"
    r"|https?://(?:hooks\.[\w.:-]++/|[\w.:-]++(?:/[\w.-]{1,40}){0,3}?(?:/(?:web)?hook(?:s|b2)?/|/bot\d+:|\?code=))"
    r"(?P<by_path>[^\s\"'\\<]{8,})"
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


def spans_by_form(text: str) -> Iterator[Span]:
    for finder in (_in_redis_users, _in_logins, _in_webhooks, _private_keys, _in_known_forms):
        yield from finder(text)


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


def _in_known_forms(text: str) -> Iterator[Span]:
    return (found.span() for pattern in (CEPH_KEY, _KNOWN_FORMS) for found in pattern.finditer(text))

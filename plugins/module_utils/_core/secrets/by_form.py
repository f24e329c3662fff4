"""Finding the secrets that their form gives away: in URLs, PEM keys and tokens. Each finder takes linear time."""

from __future__ import annotations

import base64
import binascii
import re
from collections.abc import Iterator
from itertools import pairwise

from .spans import Span

# As in `user alice on >password`, and in the command `ACL SETUSER alice >password`.
_REDIS_USER = re.compile(r"(?:^[ \t]*+user|\b(?i:setuser)) \S++(?P<rules> .*)", re.MULTILINE)
# What follows > or < is a password, and what follows # or ! is the hash of one.
_REDIS_PASSWORD = re.compile(r"(?<= [<>])\S+|(?<= [#!])[0-9a-f]{64}")

# As in `webhook_url: https://chat.example/x`, and in `name: WEBHOOK` with such a `value`.
_WEBHOOK_BY_NAME = (
    r"(?i:webhook)[\w-]{0,30}+[\\\"':=,\s]{1,40}+(?:value[\\\"':=\s]{1,8})?https?://[\w.:-]++/(?P<by_name>[^\s\"'\\<]+)"
)
# As in https://hooks.example/x, https://chat.example/api/webhooks/x, .../bot123:x and ...?code=x.
_WEBHOOK_BY_PATH = (
    r"https?://(?:hooks\.[\w.:-]++/|[\w.:-]++(?:/[\w.-]{1,40}){0,3}?(?:/(?:web)?hook(?:s|b2)?/|/bot\d+:|\?code=))"
    r"(?P<by_path>[^\s\"'\\<]{8,})"
)
_WEBHOOK = re.compile(f"{_WEBHOOK_BY_NAME}|{_WEBHOOK_BY_PATH}")

# As in user:password@host.
_WORD_WITH_AT = re.compile(r"(?<![^\s\"])[^\s\"@]*@[^\s\"]*")
_URL_START = re.compile("://")
# With these, what stands alone before the @ is the name of a user or a container. With others, it is a token.
_SCHEME_WITH_A_USER = re.compile(r"(?:ssh|git|ftp|rsync|postgres|mysql|mariadb|mongodb|abfs|wasb)[a-z0-9+]*://\Z")
# As in ://user:pass"word@host, but not in ://host:80"@.
_PASSWORD_WITH_A_QUOTE = re.compile(r"://[^/:@\s\"]*+:(?!\d+\")([^/@\s\"]*+\"[^/@\s]*+)@")
# As in ceph:v19@sha256:0123.
_IMAGE_DIGEST = re.compile(r"@sha\d+:[0-9a-f]*")

# As in -----BEGIN RSA PRIVATE KEY-----.
_PEM_EDGE = re.compile(r"-----(?P<edge>BEGIN|END) (?P<label>[A-Z0-9 ]{1,60})-----")
# Base64 that starts with "-----BEGIN".
_ENCODED_PEM = re.compile(r"(?<![A-Za-z0-9+/])LS0tLS1CRUdJTi[A-Za-z0-9+/]*=*")

# A CephX key, which is base64 that starts with AQ or Ag.
CEPH_KEY = re.compile(r"\bA[Qg][A-D][A-Za-z0-9+/]{35,60}=*")
_KNOWN_FORMS = re.compile(
    # A JSON web token.
    r"(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"
    # The tokens of GitHub, GitLab, Slack, Vault, Stripe and OpenShift, and the keys of age.
    r"|\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|hv[sb]\.|sk_live_|sha256~|AGE-SECRET-KEY-)[\w-]{10,}"
    # Those of OpenAI, Anthropic, Google, Grafana, Docker Hub and PyPI, and the keys that sign webhooks.
    r"|\b(?:sk-(?:proj|ant)-|AIza|glsa_|dckr_pat_|pypi-Ag|whsec_)[\w-]{16,}"
    # The hash of a password, such as bcrypt's $2y$10$...
    r"|\$(?:2[aby]|apr1|[156y]|argon2id?)\$[\w./$=,+]{12,}"
    # The path of a Slack webhook.
    r"|(?<=hooks\.slack\.com/services/)[\w/]+"
)


def spans_by_form(text: str) -> Iterator[Span]:
    yield from _in_redis_users(text)
    yield from _in_logins(text)
    yield from _in_webhooks(text)
    yield from _private_keys(text)
    yield from _encoded_private_keys(text)
    yield from _in_known_forms(text)


def _in_redis_users(text: str) -> Iterator[Span]:
    for user in _REDIS_USER.finditer(text):
        for password in _REDIS_PASSWORD.finditer(text, *user.span("rules")):
            yield password.span()


def _in_webhooks(text: str) -> Iterator[Span]:
    if "://" not in text:
        return
    for webhook in _WEBHOOK.finditer(text):
        yield webhook.span("by_name" if webhook["by_name"] else "by_path")


def _in_logins(text: str) -> Iterator[Span]:
    """Finds the password in `user:password@host`, with or without a scheme."""
    if "@" not in text:
        return
    for login in _PASSWORD_WITH_A_QUOTE.finditer(text):
        yield login.span(1)
    for word in _WORD_WITH_AT.finditer(text):
        # One word may hold several URLs.
        starts = [scheme.end() for scheme in _URL_START.finditer(text, *word.span())]
        if not starts:
            yield from _in_one_address(text, word.start(), word.end(), has_scheme=False)
        for start, end in pairwise([*starts, word.end()]):
            yield from _in_one_address(text, start, end, has_scheme=True)


def _in_one_address(text: str, start: int, end: int, has_scheme: bool) -> Iterator[Span]:
    at_sign = text.rfind("@", start, end)  # the password may hold any sign, so the last @ counts
    if at_sign < 0 or _IMAGE_DIGEST.match(text, at_sign):
        return
    colon = text.find(":", start, at_sign)
    if colon >= 0:
        if text[start:colon] != "mailto":
            yield colon + 1, at_sign
    elif has_scheme and _is_token_in_place_of_a_user(text, start, at_sign):
        yield start, at_sign


def _is_token_in_place_of_a_user(text: str, start: int, at_sign: int) -> bool:
    is_in_the_path = text.find("/", start, at_sign) >= 0
    return not is_in_the_path and not _SCHEME_WITH_A_USER.search(text, max(start - 30, 0), start)


def _private_keys(text: str) -> Iterator[Span]:
    """Finds private keys in PEM, also where a log has lost the first line of one, or the last."""
    after_last_edge = 0
    is_in_a_key = False
    for line in _PEM_EDGE.finditer(text):
        is_private = _is_private_label(line["label"])
        if is_in_a_key or (is_private and line["edge"] == "END"):
            yield after_last_edge, line.start()
        after_last_edge = line.end()
        is_in_a_key = is_private and line["edge"] == "BEGIN"
    if is_in_a_key:
        yield after_last_edge, len(text)


def _is_private_label(label: str) -> bool:
    return "PRIVATE" in label or ("KEY" in label and "PUBLIC" not in label)


def _encoded_private_keys(text: str) -> Iterator[Span]:
    if "LS0t" not in text:
        return
    for encoded in _ENCODED_PEM.finditer(text):
        try:
            is_private = b"PRIVATE" in base64.b64decode(encoded[0] + "==")
        except binascii.Error:
            is_private = True
        if is_private:
            yield encoded.span()


def _in_known_forms(text: str) -> Iterator[Span]:
    for pattern in (CEPH_KEY, _KNOWN_FORMS):
        for token in pattern.finditer(text):
            yield token.span()

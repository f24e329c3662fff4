"""The installer's certificate authority, from which the pod issues its own serving certificates.

It is replaced in three writes, so that the API server trusts the pod at every moment, wherever a run is stopped:

1. The Secret gains a successor, which the pod does not see.
2. The webhooks trust both.
3. The successor takes over. The old certificate stays trusted, since the pod takes a while to notice.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from ..._core.objects import Json, Ref, decoded, encoded
from ..._engine.actions import Create, rights_on
from ..._engine.context import Context
from ..._engine.plan import Action
from ..._kube.client import Client
from ..._kube.rights import Right
from . import x509
from .deployment import AUTHORITY_CERTIFICATES, AUTHORITY_KEY

# Only a run of the installer replaces it, and those may be rare.
REPLACED_WITHIN = timedelta(days=730)
_NEXT_CERTIFICATE = "next.crt"
_NEXT_KEY = "next.key"
# Stands in a foreseen write, which is planned again before it is made.
_NOT_MADE_YET = "(not made yet)"


class Stages(NamedTuple):
    before_trust: list[Action]
    # The certificates that the API server is to trust, as PEM.
    trusted: str
    after_trust: list[Action]


@dataclass(frozen=True)
class _Rewrite(Action):
    """Gives the Secret another content, which is made only when it is needed and is in no diff."""

    live: Json
    content: Callable[[], dict[str, str]]

    def rights(self, client: Client) -> list[Right]:
        return rights_on(self.live, "patch", client)

    def perform(self, context: Context) -> None:
        data = {**dict.fromkeys(self.live.get("data") or ()), **encoded(self.content())}
        as_seen = {"resourceVersion": self.live["metadata"]["resourceVersion"]}
        context.client.patch(self.live, {"metadata": as_seen, "data": data})


def stages(empty_secret: Json, live: Json | None, hostnames: list[str], now: float) -> Stages:
    """Plans the writes to the authority's Secret."""

    def fresh_content() -> dict[str, str]:
        made = x509.new_authority(hostnames, now)
        return {AUTHORITY_CERTIFICATES: made.certificate, AUTHORITY_KEY: made.key}

    if live is None:
        return Stages([Create.of(empty_secret, "a certificate authority", fresh_content)], _NOT_MADE_YET, [])

    content = decoded(live)
    current = _current(content)
    end = x509.end_of(current)
    if end is None:
        repair = _Rewrite("replace", str(Ref.of(live)), "it holds no usable authority", live, fresh_content)
        return Stages([repair], _NOT_MADE_YET, [])

    successor = x509.Authority(content.get(_NEXT_CERTIFICATE, ""), content.get(_NEXT_KEY, ""))
    if x509.end_of(successor):
        return Stages([], _bundle(current.certificate + successor.certificate), [_hand_over(live)])
    if end - datetime.fromtimestamp(now, UTC) < REPLACED_WITHIN:
        return Stages([_add_successor(live, end, hostnames, now)], _NOT_MADE_YET, [_hand_over(live)])
    return Stages([], _bundle(content[AUTHORITY_CERTIFICATES]), [])


def _current(content: dict[str, str]) -> x509.Authority:
    certificates = x509.certificates_in(content.get(AUTHORITY_CERTIFICATES, ""))
    return x509.Authority(certificates[0] if certificates else "", content.get(AUTHORITY_KEY, ""))


def _bundle(certificates: str) -> str:
    """Puts certificates in a fixed order, so that the hand-over changes no webhook."""
    return "".join(sorted(x509.certificates_in(certificates)))


def _add_successor(live: Json, end: datetime, hostnames: list[str], now: float) -> Action:
    def content() -> dict[str, str]:
        successor = x509.new_authority(hostnames, now)
        return {**decoded(live), _NEXT_CERTIFICATE: successor.certificate, _NEXT_KEY: successor.key}

    reason = f"its authority ends on {end:%Y-%m-%d}, and gets a successor"
    return _Rewrite("update", str(Ref.of(live)), reason, live, content)


def _hand_over(live: Json) -> Action:
    def content() -> dict[str, str]:
        before = decoded(live)
        certificates = before[_NEXT_CERTIFICATE] + _current(before).certificate
        return {AUTHORITY_CERTIFICATES: certificates, AUTHORITY_KEY: before[_NEXT_KEY]}

    return _Rewrite("rotate", str(Ref.of(live)), "the new authority takes over", live, content)

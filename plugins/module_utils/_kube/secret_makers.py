"""The objects from which other controllers make Secrets: an ExternalSecret, a SealedSecret or a Certificate."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from .._core.objects import Json, Ref, annotation, condition, dig, encoded, merged
from .._core.redaction import masked_message
from .api_types import SECRET, ApiType
from .diagnosis import Trouble
from .live import Live, unless_forbidden
from .workloads import is_terminating

# Each kind in the versions that its controller may serve, the newest first.
MAKERS = {
    "ExternalSecret": ("external-secrets.io/v1", "external-secrets.io/v1beta1"),
    "SealedSecret": ("bitnami.com/v1alpha1",),
    "Certificate": ("cert-manager.io/v1",),
}
_FORESEEN = "daytwo.io/foreseen"
_UNKNOWN_VALUE = "(not made yet)"
# Long enough for a secret store that was applied in the same run to become ready.
_FAILING_SECONDS = 90


@dataclass(frozen=True)
class Promise:
    """A Secret that is not there yet, and the object from which it will be made."""

    secret: Ref
    maker: Json

    def __str__(self) -> str:
        return f"{self.secret}, which {Ref.of(self.maker)} makes"

    def stand_in(self) -> Json:
        """For a plan: the keys that the maker names, without their values."""
        data = encoded(dict.fromkeys(_keys(self.maker), _UNKNOWN_VALUE))
        secret = SECRET.build(self.secret.namespace, self.secret.name, data=data)
        return merged(secret, {"metadata": {"annotations": {_FORESEEN: "true"}}})

    def troubles(self) -> list[Trouble]:
        state = condition(self.maker, "Ready") or condition(self.maker, "Synced")
        if state.get("status") != "False":
            return []
        # A Certificate is not ready for as long as it is being issued.
        patience = math.inf if self.maker["kind"] == "Certificate" else _FAILING_SECONDS
        reason = masked_message(str(state.get("message") or state.get("reason")))
        return [Trouble(Ref.of(self.maker), f"has not made {self.secret}: {reason}", patience)]


def is_stand_in(secret: Json | None) -> bool:
    return bool(annotation(secret, _FORESEEN))


def promises_among(bodies: Iterable[Json]) -> dict[Ref, Promise]:
    promises = {}
    for body in bodies:
        if _is_maker(body) and not is_terminating(body) and (name := _secret_name(body)):
            secret = Ref(SECRET.kind, Ref.of(body).namespace, str(name))
            promises[secret] = Promise(secret, body)
    return promises


def promises_in(namespace: str, live: Live) -> dict[Ref, Promise]:
    """As far as this user may see."""

    def makers(api: ApiType) -> list[Json]:
        return unless_forbidden(lambda: live.items(api, namespace)) or []

    def read() -> dict[Ref, Promise]:
        return promises_among(body for api in _served(live) for body in makers(api))

    return live.once(("promised secrets", namespace), read)


def _served(live: Live) -> Iterable[ApiType]:
    for kind, versions in MAKERS.items():
        if api := next(filter(None, (live.client.served(version).get(kind) for version in versions)), None):
            yield api


def _is_maker(body: Json) -> bool:
    groups = [version.partition("/")[0] for version in MAKERS.get(body["kind"], ())]
    return body["apiVersion"].partition("/")[0] in groups


def _secret_name(maker: Json) -> Any:
    if maker["kind"] == "Certificate":
        return dig(maker, "spec", "secretName")
    if maker["kind"] == "SealedSecret":
        return maker["metadata"]["name"]
    target = dig(maker, "spec", "target")
    creates_it = dig(target, "creationPolicy") not in ("Merge", "None")
    return (dig(target, "name") or maker["metadata"]["name"]) if creates_it else None


def _keys(maker: Json) -> list[str]:
    if maker["kind"] == "Certificate":
        return ["tls.crt", "tls.key", "ca.crt"]
    spec = maker.get("spec")
    by_key = (dig(spec, "encryptedData"), dig(spec, "template", "data"), dig(spec, "target", "template", "data"))
    keys = [key for each in by_key if isinstance(each, dict) for key in each]
    entries = dig(spec, "data")
    keys += [dig(entry, "secretKey") for entry in entries] if isinstance(entries, list) else []
    return [key for key in keys if isinstance(key, str)]

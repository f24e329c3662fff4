"""The objects from which other controllers make Secrets: an ExternalSecret, a SealedSecret or a Certificate."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from .._core.objects import Json, Ref, annotation, condition, dig, encoded, merged
from .._core.secrets.redaction import masked_message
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
        """Makes a Secret for a plan to go by. It has the keys that the maker names, without their values."""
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
    """The Secrets that these objects will make."""
    promises = {}
    for body in bodies:
        if not _is_maker(body) or is_terminating(body):
            continue
        if name := _secret_name(body):
            secret = Ref(SECRET.kind, Ref.of(body).namespace, str(name))
            promises[secret] = Promise(secret, body)
    return promises


def promises_in(namespace: str, live: Live) -> dict[Ref, Promise]:
    """The Secrets that objects in the cluster will make in a namespace, as far as this user may see."""

    def list_makers(api: ApiType) -> list[Json]:
        return unless_forbidden(lambda: live.items(api, namespace)) or []

    def read() -> dict[Ref, Promise]:
        return promises_among(maker for api in _served_makers(live) for maker in list_makers(api))

    return live.once(("promised secrets", namespace), read)


def _served_makers(live: Live) -> Iterable[ApiType]:
    """Yields each kind of maker that the cluster has, in its newest version."""
    for kind, versions in MAKERS.items():
        for version in versions:
            if api := live.client.served(version).get(kind):
                yield api
                break


def _is_maker(body: Json) -> bool:
    groups = [version.partition("/")[0] for version in MAKERS.get(body["kind"], ())]
    return body["apiVersion"].partition("/")[0] in groups


def _secret_name(maker: Json) -> Any:
    """The name of the Secret that the object makes, or None if it makes none."""
    if maker["kind"] == "Certificate":
        return dig(maker, "spec", "secretName")
    if maker["kind"] == "SealedSecret":
        return maker["metadata"]["name"]
    target = dig(maker, "spec", "target")
    if dig(target, "creationPolicy") in ("Merge", "None"):
        return None
    return dig(target, "name") or maker["metadata"]["name"]


def _keys(maker: Json) -> list[str]:
    if maker["kind"] == "Certificate":
        return ["tls.crt", "tls.key", "ca.crt"]
    keys: list[Any] = []
    for path in (("encryptedData",), ("template", "data"), ("target", "template", "data")):
        by_key = dig(maker, "spec", *path)
        if isinstance(by_key, dict):
            keys.extend(by_key)
    entries = dig(maker, "spec", "data")
    if isinstance(entries, list):
        keys.extend(dig(entry, "secretKey") for entry in entries)
    return [key for key in keys if isinstance(key, str)]

"""The settings by which a server finds its traces, and which changes to them put stored traces out of its reach."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from .._core.objects import Json, digest
from . import badger
from .options import Settings, seconds
from .roles import INGESTER, Role
from .spec_storage import PREFIXES

# By the names of options. It is empty where the traces are in the pod, and go with every restart.
Location = dict[str, str]

TYPE = "storage.type"
_ADDRESSES = (".server-urls", ".servers", ".server", ".brokers")
_REMOTE_CLUSTERS, _MAX_AGE = "es.remote-read-clusters", "es.max-span-age"
# A value from a Secret is kept only as a digest.
_FROM_A_SECRET = "digest-"
_ADDRESS = re.compile(r"(?:(\w+):/+)?(?:.*@)?(\[.*\]|[^:/]*)(?::(\d+))?(.*)", re.DOTALL)
_PORTS = {"http": "80", "https": "443"}


@dataclass(frozen=True)
class Server:
    """A server as it is wanted, or as it runs."""

    role: Role
    namespace: str
    storage: str
    settings: Settings
    files: badger.Files

    def location(self) -> Location:
        consumed = self._kafka("kafka.consumer") if self.role is INGESTER else {}
        if self.storage == "kafka":
            return self._kafka("kafka.producer")
        family = PREFIXES.get(self.storage, self.storage)
        if not (main := self._store(family, family)):
            return {}
        has_archive = self.role.queries and self.settings.is_on(f"{family}-archive.enabled")
        archive = (
            {f"{family}-archive.enabled": "true", **self._store(family, f"{family}-archive")} if has_archive else {}
        )
        return {TYPE: self.storage, **main, **archive, **consumed}

    def _store(self, family: str, prefix: str) -> Location:
        if family == "es":
            return self._elasticsearch(prefix)
        if family == "cassandra":
            port = self._value(f"{prefix}.port", "9042")
            return self._addresses(f"{prefix}.servers", port) | self._text(f"{prefix}.keyspace", "jaeger_dc1")
        if family == "grpc-storage":
            return self._addresses(f"{prefix}.server")
        if family == "badger" and not self.settings.is_on(badger.EPHEMERAL, True):
            places = badger.lasting_places(self.settings, self.files)
            return {option: f"{place.path} on {_volume(place.volume)}" for option, place in places.items()}
        return {}

    def _elasticsearch(self, prefix: str) -> Location:
        uses_aliases = self.settings.is_on(f"{prefix}.use-aliases")
        found = self._addresses(f"{prefix}.server-urls") | self._text(f"{prefix}.index-prefix")
        found[f"{prefix}.use-aliases"] = str(uses_aliases).lower()
        if prefix != "es":
            return found
        if self.role.queries:
            found |= self._list(_REMOTE_CLUSTERS, self._value(_REMOTE_CLUSTERS).split(","))
        if not uses_aliases:
            found |= self._text("es.index-date-separator", "-")
            for option in ("es.index-rollover-frequency-spans", "es.index-rollover-frequency-services"):
                found[option] = "hour" if self._value(option).lower() == "hour" else "day"
        if self.role.queries and not uses_aliases:
            found[_MAX_AGE] = f"{seconds(self._value(_MAX_AGE) or '72h')}s"
        return found

    def _kafka(self, prefix: str) -> Location:
        found = self._addresses(f"{prefix}.brokers") | self._text(f"{prefix}.topic", "jaeger-spans")
        found |= self._text(f"{prefix}.encoding", "protobuf")
        return found | (self._text(f"{prefix}.group-id", "jaeger-ingester") if self.role is INGESTER else {})

    def _value(self, option: str, default: str = "") -> str:
        return self.settings.expanded(option, default)

    def _kept(self, option: str, value: str) -> str:
        return _as_digest(value) if value and self.settings.is_from_a_secret(option) else value

    def _text(self, option: str, default: str = "") -> Location:
        return {option: self._kept(option, self._value(option, default))}

    def _list(self, option: str, items: list[str]) -> Location:
        return {option: ",".join(sorted({self._kept(option, item.strip()) for item in items if item.strip()}))}

    def _addresses(self, option: str, port: str = "") -> Location:
        given = [each.strip() for each in self._value(option).split(",") if each.strip()]
        return self._list(option, [_plain_address(each, port, self.namespace) for each in given])


def _plain_address(address: str, default_port: str, namespace: str) -> str:
    """The same for each way to write one Service, and without a login."""
    if not (parts := _ADDRESS.fullmatch(address)):
        raise AssertionError("the pattern fits any text")
    scheme, host, port, path = parts.groups()
    host = re.sub(r"\.svc(\.cluster\.local)?$", "", host.lower().rstrip("."))
    if not re.search("[.:]", host):
        host = f"{host}.{namespace}"
    port = port or _PORTS.get(scheme, default_port)
    return host + (f":{port}" if port else "") + path.partition("?")[0].rstrip("/")


def _volume(volume: Json) -> str:
    kind, source = next((key, value) for key, value in volume.items() if key != "name")
    if kind == "persistentVolumeClaim":
        return f"the claim {source.get('claimName')}"
    # The API server fills in the others.
    naming = ("server", "path", "image", "pdName", "volumeID", "volumePath", "diskURI", "shareName", "iqn", "driver")
    return " ".join([kind, *(str(source[key]) for key in naming if key in source)])


def _as_digest(value: str) -> str:
    return value if value.startswith(_FROM_A_SECRET) else _FROM_A_SECRET + digest(value)


def _items(value: str) -> set[str]:
    return {_as_digest(item) for item in value.split(",") if item}


def _still_reaches(option: str, old: str, new: str) -> bool:
    if option == TYPE:
        return PREFIXES.get(old) == PREFIXES.get(new)
    if option.endswith(_ADDRESSES):
        # One node in common makes it the same cluster.
        return old == new or bool(_items(old) & _items(new))
    if option == _REMOTE_CLUSTERS:
        return _items(old) <= _items(new)
    if option == _MAX_AGE:
        return seconds(old) <= seconds(new)
    return _as_digest(old) == _as_digest(new)


def _shown(value: str) -> str:
    return "a Secret's value" if _FROM_A_SECRET in value else value or "none"


def differences(old: Location, new: Location, new_storage: str) -> Iterator[str]:
    """Those that hide traces, each as "the option from this to that"."""
    if TYPE in old and not (TYPE in new and _still_reaches(TYPE, old[TYPE], new[TYPE])):
        is_in_the_pod = new_storage == "badger" and TYPE not in new
        yield f"{TYPE} from {old[TYPE]} to {new_storage}" + (" within the pod" if is_in_the_pod else "")
        return
    for option, value in old.items():
        if option in new and not _still_reaches(option, value, new[option]):
            yield f"{option} from {_shown(value)} to {_shown(new[option])}"
        elif option not in new and option.endswith("-archive.enabled"):
            yield f"{option} from true to false"

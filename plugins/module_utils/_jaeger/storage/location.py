"""A server's location: the settings by which it finds its traces."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ..._core.objects import Json, digest
from ..pods.volumes import PodFiles
from ..roles import INGESTER, Role
from ..spec.durations import whole_seconds
from ..spec.options import Settings, comma_separated
from ..spec.storage import PREFIXES
from . import badger

# The value of each option that says where the traces are. It is empty where they are in the pod, and go with it.
Location = dict[str, str]

# The one key of a location that is no option. A server that only writes to Kafka does not have it.
STORAGE_TYPE = "storage.type"
REMOTE_CLUSTERS = "es.remote-read-clusters"
MAX_SPAN_AGE = "es.max-span-age"
# A location is widely readable, so a value from a Secret is kept only as a digest, behind this prefix.
DIGEST_PREFIX = "digest-"

# Scheme, login, host, port and path. Only the login is not captured.
_ADDRESS = re.compile(r"(?:(\w+):/+)?(?:.*@)?(\[.*\]|[^:/]*)(?::(\d+))?(.*)", re.DOTALL)
_PORT_OF_SCHEME = {"http": "80", "https": "443"}
# The fields that say which volume it is. The API server fills in the others.
_NAMING_FIELDS = (
    "server",
    "path",
    "image",
    "pdName",
    "volumeID",
    "volumePath",
    "diskURI",
    "shareName",
    "iqn",
    "driver",
)


@dataclass(frozen=True)
class Locator:
    """Works out the location of a server, either as it is wanted or as it runs."""

    role: Role
    namespace: str
    storage_type: str
    settings: Settings
    files: PodFiles

    def location(self) -> Location:
        if self.storage_type == "kafka":
            return self._kafka("kafka.producer")

        family = PREFIXES.get(self.storage_type, self.storage_type)
        main_storage = self._storage(family, prefix=family)
        if not main_storage:
            return {}

        location = {STORAGE_TYPE: self.storage_type, **main_storage}
        archive = f"{family}-archive"
        if self.role.queries and self.settings.is_on(f"{archive}.enabled"):
            location[f"{archive}.enabled"] = "true"
            location |= self._storage(family, prefix=archive)
        if self.role is INGESTER:
            location |= self._kafka("kafka.consumer")
        return location

    def _storage(self, family: str, prefix: str) -> Location:
        """Returns the location of the main storage or of the archive, whichever the prefix of the options names."""
        if family == "es":
            return self._elasticsearch(prefix)
        if family == "cassandra":
            return self._cassandra(prefix)
        if family == "grpc-storage":
            return self._addresses(f"{prefix}.server")
        if family == "badger":
            return self._badger()
        return {}

    def _elasticsearch(self, prefix: str) -> Location:
        uses_aliases = self.settings.is_on(f"{prefix}.use-aliases")
        location = self._addresses(f"{prefix}.server-urls")
        location |= self._option(f"{prefix}.index-prefix")
        location[f"{prefix}.use-aliases"] = str(uses_aliases).lower()
        if prefix == "es-archive":
            return location

        if self.role.queries:
            location |= self._list(REMOTE_CLUSTERS, self.settings.expanded(REMOTE_CLUSTERS).split(","))
        if not uses_aliases:
            location |= self._dated_indices()
        return location

    def _dated_indices(self) -> Location:
        """Returns the options from which Jaeger works out the names of the indices, where it has no aliases."""
        location = self._option("es.index-date-separator", "-")
        for option in ("es.index-rollover-frequency-spans", "es.index-rollover-frequency-services"):
            is_hourly = self.settings.expanded(option).lower() == "hour"
            location[option] = "hour" if is_hourly else "day"
        if self.role.queries:
            max_age = self.settings.expanded(MAX_SPAN_AGE) or "72h"
            location[MAX_SPAN_AGE] = f"{whole_seconds(max_age)}s"
        return location

    def _cassandra(self, prefix: str) -> Location:
        port = self.settings.expanded(f"{prefix}.port", "9042")
        return self._addresses(f"{prefix}.servers", port) | self._option(f"{prefix}.keyspace", "jaeger_dc1")

    def _badger(self) -> Location:
        if self.settings.is_on(badger.EPHEMERAL, default=True):
            return {}
        location = {}
        for option, directory in badger.persistent_directories(self.settings, self.files).items():
            location[option] = f"{directory.path} on {_describe_volume(directory.volume)}"
        return location

    def _kafka(self, prefix: str) -> Location:
        location = self._addresses(f"{prefix}.brokers")
        location |= self._option(f"{prefix}.topic", "jaeger-spans")
        location |= self._option(f"{prefix}.encoding", "protobuf")
        if self.role is INGESTER:
            location |= self._option(f"{prefix}.group-id", "jaeger-ingester")
        return location

    def _option(self, option: str, default: str = "") -> Location:
        return {option: self._safe_to_store(option, self.settings.expanded(option, default))}

    def _addresses(self, option: str, default_port: str = "") -> Location:
        addresses = comma_separated(self.settings.expanded(option))
        return self._list(option, [_normal_address(address, default_port, self.namespace) for address in addresses])

    def _list(self, option: str, items: list[str]) -> Location:
        """Returns the option with these items as its value, in an order that does not depend on the user's."""
        stored = {self._safe_to_store(option, item.strip()) for item in items if item.strip()}
        return {option: ",".join(sorted(stored))}

    def _safe_to_store(self, option: str, value: str) -> str:
        if value and self.settings.is_from_a_secret(option):
            return as_digest(value)
        return value


def as_digest(value: str) -> str:
    """Returns the form in which a Secret's value is stored. A value that has that form already stays as it is."""
    if value.startswith(DIGEST_PREFIX):
        return value
    return DIGEST_PREFIX + digest(value)


def _normal_address(address: str, default_port: str, namespace: str) -> str:
    """Returns the address without a login, and in one form for all the ways to write the same Service."""
    parts = _ADDRESS.fullmatch(address)
    if not parts:
        raise AssertionError("the pattern fits any text")
    scheme, host, port, path = parts.groups()

    host = re.sub(r"\.svc(\.cluster\.local)?$", "", host.lower().rstrip("."))
    is_bare_name = not re.search("[.:]", host)
    if is_bare_name:
        host = f"{host}.{namespace}"

    port = port or _PORT_OF_SCHEME.get(scheme, default_port)
    path = path.partition("?")[0].rstrip("/")
    return f"{host}:{port}{path}" if port else f"{host}{path}"


def _describe_volume(volume: Json) -> str:
    kind = next(key for key in volume if key != "name")
    source = volume[kind]
    if kind == "persistentVolumeClaim":
        return f"the claim {source.get('claimName')}"
    details = [str(source[field]) for field in _NAMING_FIELDS if field in source]
    return " ".join([kind, *details])

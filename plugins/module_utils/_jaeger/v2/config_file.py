"""The configuration file of a v2 server.

Its pods read a copy whose key has the digest of the text. So an old pod that restarts while its successors fail still
finds the configuration that it ran with.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from .._core.objects import Json, dig, digest
from .._kube.workloads import is_rolled_out
from .instance import Instance
from .wiring import config_volume

NAME = "config.yaml"
_VOLUME = "server-configuration"
_COPY = "config-"


class Mounted(NamedTuple):
    config_map: str
    key: str


def mounted_by(pod: Json) -> Mounted | None:
    """None for a pod of v1."""
    for volume in pod.get("volumes", ()):
        if volume["name"] == _VOLUME and dig(volume, "configMap", "items"):
            return Mounted(volume["configMap"]["name"], volume["configMap"]["items"][0]["key"])
    return None


def without_copies(data: Json) -> Json:
    return {key: text for key, text in data.items() if not key.startswith(_COPY)}


@dataclass(frozen=True)
class ConfigFile:
    instance: Instance
    deployment: str
    text: str

    @property
    def config_map(self) -> str:
        return f"{self.deployment}-configuration"

    @property
    def _own_key(self) -> str:
        return f"{_COPY}{digest(self.text)[:10]}.yaml"

    @property
    def _stored(self) -> Json:
        return dict(dig(self.instance.live("ConfigMap", self.config_map), "data", default={}))

    @property
    def _mounted_key(self) -> str:
        live = self.instance.live("Deployment", self.deployment)
        mounted = mounted_by(dig(live, "spec", "template", "spec", default={}))
        return mounted.key if mounted else ""

    def volume(self) -> Json:
        """A pod with its own store keeps the plain key until the text changes, which saves it a restart."""
        is_settled = self._mounted_key == NAME and self._stored.get(NAME) == self.text
        key = NAME if is_settled and self.instance.spec.storage.is_within_the_server else self._own_key
        return config_volume(_VOLUME, self.config_map, key, NAME)

    def data(self) -> Json:
        copies = {key: text for key, text in self._stored.items() if key.startswith(_COPY)}
        is_changing = self._stored.get(NAME) != self.text
        if is_changing and is_rolled_out(self.instance.live("Deployment", self.deployment)):
            copies = {key: text for key, text in copies.items() if key == self._mounted_key}
        return copies | {NAME: self.text, self._own_key: self.text}

"""The configuration file of a v2 server.

Its pods read a copy whose key has the digest of the text. So an old pod that restarts while its successors fail still
finds the configuration that it ran with.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from ..._core.objects import Json, dig, digest
from ..._kube.workloads import is_rolled_out
from ..instance import Instance
from ..pods.extras import config_volume

# The name of the file in the pod, and the plain key of the ConfigMap.
NAME = "config.yaml"
_VOLUME_NAME = "server-configuration"
_PREFIX_OF_COPIES = "config-"


class MountedKey(NamedTuple):
    config_map: str
    key: str


def config_map_name(deployment_name: str) -> str:
    return f"{deployment_name}-configuration"


def mounted_by(pod: Json) -> MountedKey | None:
    """Returns where a pod's configuration comes from, or None for a pod of v1."""
    for volume in pod.get("volumes", ()):
        if volume["name"] == _VOLUME_NAME and dig(volume, "configMap", "items"):
            source = volume["configMap"]
            return MountedKey(source["name"], source["items"][0]["key"])
    return None


def without_copies(data: Json) -> Json:
    return {key: text for key, text in data.items() if not key.startswith(_PREFIX_OF_COPIES)}


@dataclass(frozen=True)
class ConfigFile:
    instance: Instance
    deployment_name: str
    text: str

    @property
    def config_map(self) -> str:
        return config_map_name(self.deployment_name)

    def volume(self) -> Json:
        """Returns the volume through which the pods read the file."""
        # A pod with its own storage keeps the plain key until the text changes, which saves it a restart.
        reads_it_already = self._mounted_key == NAME and self._existing_data.get(NAME) == self.text
        keeps_the_plain_key = reads_it_already and self.instance.spec.storage.is_within_the_server
        key = NAME if keeps_the_plain_key else self._key_of_the_copy
        return config_volume(_VOLUME_NAME, self.config_map, key, NAME)

    def data(self) -> Json:
        """Returns the ConfigMap's data: the text, its copy, and the earlier copies that a pod may still need."""
        copies = {key: text for key, text in self._existing_data.items() if key.startswith(_PREFIX_OF_COPIES)}
        is_changing = self._existing_data.get(NAME) != self.text
        if is_changing and is_rolled_out(self._existing_deployment):
            copies = {key: text for key, text in copies.items() if key == self._mounted_key}
        return copies | {NAME: self.text, self._key_of_the_copy: self.text}

    @property
    def _key_of_the_copy(self) -> str:
        return f"{_PREFIX_OF_COPIES}{digest(self.text)[:10]}.yaml"

    @property
    def _existing_deployment(self) -> Json | None:
        return self.instance.existing_object("Deployment", self.deployment_name)

    @property
    def _existing_data(self) -> Json:
        return dict(dig(self.instance.existing_object("ConfigMap", self.config_map), "data", default={}))

    @property
    def _mounted_key(self) -> str:
        mounted = mounted_by(dig(self._existing_deployment, "spec", "template", "spec", default={}))
        return mounted.key if mounted else ""

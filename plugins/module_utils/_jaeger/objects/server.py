"""One server of an instance: what its Deployment, its Services and its configuration have in common."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from ..._core.objects import Json
from ..._core.yaml.writer import as_yaml
from ..._kube.api_types import CONFIG_MAP, ApiType
from .. import names, ports
from ..instance import Instance
from ..pods.extras import Extras
from ..pods.templates import existing_selector
from ..pods.volumes import user_files
from ..ports import Port
from ..roles import Role
from ..spec.jaeger import Server
from ..spec.options import Settings
from ..storage.location import Location, Locator
from ..v2.config import Translation, translate
from ..v2.config_file import ConfigFile
from . import server_settings


@dataclass(frozen=True)
class DesiredServer:
    instance: Instance
    role: Role

    @property
    def name(self) -> str:
        return self.role.deployment_name(self.instance.ref.name)

    @property
    def section(self) -> Server:
        """Returns its section of the spec."""
        return self.instance.spec.server(self.role)

    @cached_property
    def extras(self) -> Extras:
        return server_settings.extras_for(self.instance, self.role)

    @cached_property
    def settings(self) -> Settings:
        """Returns all of its options and variables, the user's and ours, in the terms of v1."""
        return self.extras.added_to(self.instance.user_settings[self.role])

    @cached_property
    def location(self) -> Location:
        """Returns where it will look for its traces."""
        instance = self.instance
        files = user_files(instance, self.role)
        storage_type = instance.storage_type(self.role)
        return Locator(self.role, instance.ref.namespace, storage_type, self.settings, files).location()

    @cached_property
    def translation(self) -> Translation:
        """Returns its settings in the terms of v2."""
        return translate(self.instance, self.role, self.settings)

    @cached_property
    def config_file(self) -> ConfigFile:
        return ConfigFile(self.instance, self.name, as_yaml(self.translation.config))

    @cached_property
    def pod_labels(self) -> Json:
        """Returns the standard labels, and those that the selector of an existing Deployment demands."""
        standard = names.standard_labels(self.instance.ref, self.name, self.role.name)
        return standard | existing_selector(self.instance, "Deployment", self.name, default=standard)

    @property
    def admin_port(self) -> Port:
        return ports.admin_port(self.role.admin_port)

    def collector_ports(self) -> list[Port]:
        collector_ports = [ports.ZIPKIN, ports.JAEGER_GRPC, ports.JAEGER_HTTP]
        if self.settings.is_on("collector.otlp.enabled", default=True):
            collector_ports += [ports.OTLP_GRPC, ports.OTLP_HTTP]
        if self.instance.is_v2:
            collector_ports += [ports.SAMPLING_HTTP, ports.SAMPLING_GRPC]
        return collector_ports

    def new_object(self, api: ApiType, name: str, component: str, **content: object) -> Json:
        return names.new_object(api, self.instance.ref, self.role.part, name, component, **content)

    def config_maps(self) -> list[Json]:
        """Returns the ConfigMap with v2's configuration file. v1 takes flags, and has none."""
        if not self.instance.is_v2:
            return []
        file = self.config_file
        return [self.new_object(CONFIG_MAP, file.config_map, "server-configuration", data=file.data())]

"""A server's objects: its Deployment, its Services, its autoscaler and, for v2, its configuration."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from .._core.objects import Json, dig, merged, present
from .._core.yaml_writer import as_yaml
from .._kube.api_types import AUTOSCALER, CONFIG_MAP, DEPLOYMENT, SERVICE, ApiType
from .._kube.ownership import owner_labels
from . import badger, configuration, names, openshift, pods, roles, rollout, v2_file
from .instance import Instance
from .location import Location, Server
from .options import Settings, variable_name
from .roles import ALL_IN_ONE, Port, Role
from .spec import Collector, Writer
from .v2_config import Translation, translate
from .wiring import Wiring, variables

_CONFIG_FOLDER = "/etc/jaeger/server"
_UTILISATION = 90
# Nothing has listened on it since 1.18, but the Go operator's Services have it.
_TCHANNEL = {"name": "http-c-tchan-trft", "port": 14267, "targetPort": 14267}


@dataclass(frozen=True)
class ServerObjects:
    instance: Instance
    role: Role

    @property
    def name(self) -> str:
        return self.role.workload(self.instance.ref.name)

    @cached_property
    def wiring(self) -> Wiring:
        return configuration.wiring_of(self.instance, self.role)

    @cached_property
    def settings(self) -> Settings:
        return configuration.settings_of(self.instance.given[self.role], self.wiring)

    @cached_property
    def translation(self) -> Translation:
        return translate(self.instance, self.role, self.settings)

    @cached_property
    def location(self) -> Location:
        instance = self.instance
        files = badger.Files(*pods.files((instance.spec.server(self.role), instance.spec), Wiring()))
        return Server(
            self.role, instance.ref.namespace, instance.storage_type(self.role), self.settings, files
        ).location()

    @cached_property
    def _config_file(self) -> v2_file.ConfigFile:
        return v2_file.ConfigFile(self.instance, self.name, as_yaml(self.translation.config))

    def all(self) -> list[Json]:
        return [*self._config_maps(), self._deployment(), *self._services(), *self._autoscalers()]

    @cached_property
    def _selector(self) -> Json:
        default = names.selector(self.instance.ref, self.name, self.role.name)
        return default | pods.kept_selector(self.instance, "Deployment", self.name, default)

    @property
    def _admin(self) -> Port:
        return roles.admin_port(self.role.admin_port)

    def _labelled(self, api: ApiType, name: str, component: str, **content: object) -> Json:
        return names.labelled(api, self.instance.ref, self.role.part, name, component, **content)

    def _config_maps(self) -> list[Json]:
        if not self.instance.is_v2:
            return []
        file = self._config_file
        return [self._labelled(CONFIG_MAP, file.config_map, "server-configuration", data=file.data())]

    def _collector_ports(self) -> list[Port]:
        otlp = [roles.OTLP_GRPC, roles.OTLP_HTTP] if self.settings.is_on("collector.otlp.enabled", True) else []
        sampling = [roles.SAMPLING_HTTP, roles.SAMPLING_GRPC] if self.instance.is_v2 else []
        return [roles.ZIPKIN, roles.JAEGER_GRPC, roles.JAEGER_HTTP, *otlp, *sampling]

    def _container(self) -> tuple[Json, Wiring]:
        instance, role, wiring = self.instance, self.role, self.wiring
        ports = [
            *(self._collector_ports() if role.collects else ()),
            *((roles.QUERY_HTTP, roles.QUERY_GRPC) if role.queries else ()),
            *(roles.AGENT_PORTS if role is ALL_IN_ONE else ()),
            self._admin,
        ]
        layers = (server := instance.spec.server(role), instance.spec)
        container = {
            "name": role.container,
            "image": instance.image(role),
            "ports": container_ports(ports, self.settings),
            "envFrom": pods.env_from(instance.secret_names(role)),
            "lifecycle": pods.as_json(server.lifecycle) if isinstance(server, Collector) else None,
        }
        if instance.is_v2:
            volume = self._config_file.volume()
            container |= {"args": [f"--config={_CONFIG_FOLDER}/{v2_file.NAME}"]}
            container |= pods.probes(layers, roles.V2_HEALTH_PORT, "/status")
            return container, wiring + Wiring({}, variables(self.translation.variables), {_CONFIG_FOLDER: volume})
        env = {"SPAN_STORAGE_TYPE": instance.storage_type(role)}
        if role.collects:
            listeners = (roles.ZIPKIN, roles.OTLP_GRPC, roles.OTLP_HTTP)
            defaults = {"collector.otlp.enabled": "true"} | {port.option: f":{port.number}" for port in listeners}
            env |= {variable_name(name): value for name, value in defaults.items() if name not in self.settings}
        container |= {"args": self.settings.flags(), "env": variables(env)}
        return container | pods.probes(layers, self.settings.port(self._admin)), wiring

    def _replicas(self) -> int:
        server = self.instance.spec.server(self.role)
        asked = 1 if self.role is ALL_IN_ONE else getattr(server, "replicas", None)
        at_first = server.min_replicas if isinstance(server, Writer) and server.is_autoscaled else None
        running = dig(self.instance.live("Deployment", self.name), "spec", "replicas", default=at_first or 1)
        return int(running if asked is None else asked)

    def _deployment(self) -> Json:
        instance, server = self.instance, self.instance.spec.server(self.role)
        template = pods.template(
            instance,
            server,
            *self._container(),
            labels=self._selector | owner_labels(instance.ref, self.role.part),
            metrics_port=self.settings.port(self._admin),
            nodeSelector=server.node_selector,
            priorityClassName=server.priority_class_name,
        )
        if isinstance(server, Collector) and server.termination_grace_period_seconds is not None:
            template["spec"]["terminationGracePeriodSeconds"] = server.termination_grace_period_seconds
        if self.role.queries and instance.has_proxy:
            template["spec"] = openshift.with_proxy(instance, template["spec"], self.settings.port(roles.QUERY_HTTP))
        strategy = rollout.strategy(instance, self.role, self.settings)
        template["spec"] = rollout.drained(instance, self.role, strategy, template["spec"])
        spec = {
            "replicas": self._replicas(),
            "selector": {"matchLabels": pods.kept_selector(instance, "Deployment", self.name, self._selector)},
            "strategy": strategy,
            "template": template,
        }
        deployment = self._labelled(DEPLOYMENT, self.name, self.role.name, spec=spec)
        deployment = rollout.with_room(instance, self.role, deployment)
        return merged(deployment, pods.workload_metadata(instance, server, self.role.part, self._selector))

    def _service_port(self, port: Port) -> Json:
        target = self.settings.port(port)
        is_secure = port is roles.JAEGER_GRPC and self.settings.is_on("collector.grpc.tls.enabled")
        return {
            "name": f"tls-{port.name}" if is_secure else port.name,
            "port": target if port == self._admin else port.number,
            "targetPort": target,
            "protocol": port.protocol,
        }

    def _service(self, name: str, component: str, ports: list[Json], annotations: Json, **spec: str) -> Json:
        selector = {key: value for key, value in self._selector.items() if key in names.RESERVED_LABELS}
        service = self._labelled(SERVICE, name, component, spec={"selector": selector, "ports": ports, **spec})
        return merged(service, {"metadata": present({"annotations": annotations})})

    def _services(self) -> list[Json]:
        services = self._collector_services() if self.role.collects else []
        services += [self._query_service()] if self.role.queries else []
        if self.role is ALL_IN_ONE:
            name, ports = names.dns_name(self.name, "-agent"), [*map(self._service_port, roles.AGENT_PORTS)]
            services.append(self._service(name, "service-agent", ports, {}, clusterIP="None"))
        return services

    def _collector_services(self) -> list[Json]:
        ref, collector = self.instance.ref, self.instance.spec.collector
        ports = [*map(self._service_port, [*self._collector_ports(), self._admin]), _TCHANNEL]
        notes = {"prometheus.io/scrape": "false"}
        if self.instance.openshift:
            notes[openshift.SERVING_CERTIFICATE] = openshift.collector_certificate(ref)
        kind = collector.service_type or "ClusterIP"
        return [
            self._service(names.headless_service(ref), "service-collector", ports, notes, clusterIP="None"),
            self._service(names.collector_service(ref), "service-collector", ports, collector.annotations, type=kind),
        ]

    def _query_service(self) -> Json:
        ref, query = self.instance.ref, self.instance.spec.query
        http, grpc, admin = map(self._service_port, (roles.QUERY_HTTP, roles.QUERY_GRPC, self._admin))
        if self.role is ALL_IN_ONE and self._admin.option not in self.settings:
            admin["port"] = roles.QUERY.admin_port
        notes, kind = dict(query.annotations), query.service_type or "ClusterIP"
        if self.instance.has_proxy:
            http |= {"name": "https-query", "port": 443, "targetPort": openshift.PROXY_PORT}
            notes[openshift.SERVING_CERTIFICATE] = openshift.proxy_certificate(ref)
        if kind != "ClusterIP":
            http |= present({"nodePort": query.node_port})
            grpc |= present({"nodePort": query.grpc_node_port})
        return self._service(names.query_service(ref), "service-query", [http, grpc, admin], notes, type=kind)

    def _autoscalers(self) -> list[Json]:
        server = self.instance.spec.server(self.role)
        if not (isinstance(server, Writer) and server.is_autoscaled):
            return []
        target = {"type": "Utilization", "averageUtilization": _UTILISATION}
        spec = {
            "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": self.name},
            "minReplicas": server.min_replicas or 1,
            "maxReplicas": server.max_replicas or max(100, server.min_replicas or 1),
            "metrics": [
                {"type": "Resource", "resource": {"name": name, "target": target}} for name in ("cpu", "memory")
            ],
        }
        return [self._labelled(AUTOSCALER, self.name, f"hpa-{self.role.name}", spec=spec)]


def container_ports(ports: list[Port], settings: Settings) -> list[Json]:
    declared = [
        {"name": p.name[:15].rstrip("-"), "containerPort": settings.port(p), "protocol": p.protocol} for p in ports
    ]
    return pods.unique(declared, "containerPort")

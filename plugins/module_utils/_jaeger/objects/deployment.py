"""A server's Deployment, and its autoscaler."""

from __future__ import annotations

from ..._core.objects import Json, dig, merged
from ..._kube.api_types import AUTOSCALER, DEPLOYMENT
from ..._kube.ownership import owner_labels
from .. import ports
from ..openshift import oauth_proxy
from ..pods import templates
from ..pods.effective_settings import as_json
from ..pods.extras import Extras, as_env
from ..ports import Port
from ..roles import ALL_IN_ONE
from ..spec.jaeger import Collector, Query, Writer
from ..spec.options import variable_name
from ..v2 import config_file
from . import rollout
from .server import DesiredServer

_CONFIG_FOLDER = "/etc/jaeger/server"
_TARGET_UTILISATION = 90
_DEFAULT_MAX_REPLICAS = 100


def deployment(server: DesiredServer) -> Json:
    instance = server.instance
    template = _pod_template(server)
    strategy = rollout.strategy(instance, server.role, server.settings)
    template["spec"] = rollout.with_pause_before_stop(instance, server.role, strategy, template["spec"])
    selector = templates.existing_selector(instance, "Deployment", server.name, default=server.pod_labels)
    spec = {
        "replicas": _replicas(server),
        "selector": {"matchLabels": selector},
        "strategy": strategy,
        "template": template,
    }
    body = server.new_object(DEPLOYMENT, server.name, server.role.name, spec=spec)
    body = rollout.with_room_for_a_new_pod(instance, server.role, body)
    return merged(body, templates.workload_metadata(instance, server.section, server.role.part, server.pod_labels))


def _replicas(server: DesiredServer) -> int:
    """Returns the spec's count. Without one, the count in the cluster stays, since an autoscaler may have set it."""
    section = server.section
    if server.role is ALL_IN_ONE:
        return 1
    if isinstance(section, Query | Writer) and section.replicas is not None:
        return section.replicas

    at_first = 1
    if isinstance(section, Writer) and section.is_autoscaled:
        at_first = section.min_replicas or 1
    existing = server.instance.existing_object("Deployment", server.name)
    return int(dig(existing, "spec", "replicas", default=at_first))


def _pod_template(server: DesiredServer) -> Json:
    instance = server.instance
    section = server.section

    extras = server.extras
    container = _container(server)
    if instance.is_v2:
        extras += _v2_extras(server)
        container |= _v2_fields(server)
    else:
        container |= _v1_fields(server)

    template = templates.jaeger_pod_template(
        instance,
        section,
        container,
        extras,
        labels=server.pod_labels | owner_labels(instance.ref, server.role.part),
        metrics_port=server.settings.port(server.admin_port),
        nodeSelector=section.node_selector,
        priorityClassName=section.priority_class_name,
    )
    if isinstance(section, Collector) and section.termination_grace_period_seconds is not None:
        template["spec"]["terminationGracePeriodSeconds"] = section.termination_grace_period_seconds
    if server.role.queries and instance.has_proxy:
        query_port = server.settings.port(ports.QUERY_HTTP)
        template["spec"] = oauth_proxy.added_to_pod(instance, template["spec"], query_port)
    return template


def _container(server: DesiredServer) -> Json:
    """Returns the fields of the container that v1 and v2 have in common."""
    container = {
        "name": server.role.container_name,
        "image": server.instance.image(server.role),
        "ports": templates.container_ports(_ports(server), server.settings),
        "envFrom": templates.env_from(server.instance.secret_names(server.role)),
    }
    if isinstance(server.section, Collector):
        return {**container, "lifecycle": as_json(server.section.lifecycle)}
    return container


def _ports(server: DesiredServer) -> list[Port]:
    open_ports = []
    if server.role.collects:
        open_ports += server.collector_ports()
    if server.role.queries:
        open_ports += [ports.QUERY_HTTP, ports.QUERY_GRPC]
    if server.role is ALL_IN_ONE:
        open_ports += ports.AGENT_PORTS
    return [*open_ports, server.admin_port]


def _v1_fields(server: DesiredServer) -> Json:
    variables = {"SPAN_STORAGE_TYPE": server.instance.storage_type(server.role)}
    if server.role.collects:
        defaults = {"collector.otlp.enabled": "true"}
        for port in (ports.ZIPKIN, ports.OTLP_GRPC, ports.OTLP_HTTP):
            defaults[port.option] = f":{port.number}"
        for option, value in defaults.items():
            if option not in server.settings:
                variables[variable_name(option)] = value
    probes = templates.probes(server.instance, server.section, server.settings.port(server.admin_port))
    return {"args": server.settings.flags(), "env": as_env(variables), **probes}


def _v2_fields(server: DesiredServer) -> Json:
    probes = templates.probes(server.instance, server.section, ports.V2_HEALTH_PORT, "/status")
    return {"args": [f"--config={_CONFIG_FOLDER}/{config_file.NAME}"], **probes}


def _v2_extras(server: DesiredServer) -> Extras:
    """Mounts the configuration file, and sets the variables that it refers to."""
    return Extras(env=as_env(server.translation.variables), folders={_CONFIG_FOLDER: server.config_file.volume()})


def autoscalers(server: DesiredServer) -> list[Json]:
    """Returns the server's HorizontalPodAutoscaler, or nothing if it is not autoscaled."""
    section = server.section
    if not (isinstance(section, Writer) and section.is_autoscaled):
        return []
    min_replicas = section.min_replicas or 1
    target = {"type": "Utilization", "averageUtilization": _TARGET_UTILISATION}
    spec = {
        "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": server.name},
        "minReplicas": min_replicas,
        "maxReplicas": section.max_replicas or max(_DEFAULT_MAX_REPLICAS, min_replicas),
        "metrics": [{"type": "Resource", "resource": {"name": name, "target": target}} for name in ("cpu", "memory")],
    }
    return [server.new_object(AUTOSCALER, server.name, f"hpa-{server.role.name}", spec=spec)]

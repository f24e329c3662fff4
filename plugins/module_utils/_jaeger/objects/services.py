"""A server's Services."""

from __future__ import annotations

from ..._core.objects import Json, merged, present
from ..._kube.api_types import SERVICE
from .. import names, ports
from ..openshift import certificates, oauth_proxy
from ..ports import Port
from ..roles import ALL_IN_ONE, QUERY
from .server import DesiredServer

# Nothing has listened on it since 1.18, but the Go operator's Services have it.
_TCHANNEL = {"name": "http-c-tchan-trft", "port": 14267, "targetPort": 14267}


def services(server: DesiredServer) -> list[Json]:
    bodies = []
    if server.role.collects:
        bodies += _collector_services(server)
    if server.role.queries:
        bodies.append(_query_service(server))
    if server.role is ALL_IN_ONE:
        bodies.append(_agent_service(server))
    return bodies


def _collector_services(server: DesiredServer) -> list[Json]:
    """Returns a headless Service for the agents, and an ordinary one for other clients."""
    ref = server.instance.ref
    collector = server.instance.spec.collector
    service_ports = [_service_port(server, port) for port in [*server.collector_ports(), server.admin_port]]
    service_ports.append(_TCHANNEL)

    annotations = {"prometheus.io/scrape": "false"}
    if server.instance.on_openshift:
        annotations[certificates.SERVING_CERTIFICATE] = certificates.collector_secret_name(ref)
    headless_spec = {"ports": service_ports, "clusterIP": "None"}
    ordinary_spec = {"ports": service_ports, "type": collector.service_type or "ClusterIP"}
    return [
        _service(server, names.headless_service(ref), "service-collector", headless_spec, annotations),
        _service(server, names.collector_service(ref), "service-collector", ordinary_spec, collector.annotations),
    ]


def _query_service(server: DesiredServer) -> Json:
    ref = server.instance.ref
    query = server.instance.spec.query
    http = _service_port(server, ports.QUERY_HTTP)
    grpc = _service_port(server, ports.QUERY_GRPC)
    admin = _service_port(server, server.admin_port)
    if server.role is ALL_IN_ONE and server.admin_port.option not in server.settings:
        admin["port"] = QUERY.admin_port

    annotations = dict(query.annotations)
    if server.instance.has_proxy:
        http |= {"name": "https-query", "port": 443, "targetPort": oauth_proxy.PORT}
        annotations[certificates.SERVING_CERTIFICATE] = certificates.proxy_secret_name(ref)

    service_type = query.service_type or "ClusterIP"
    if service_type != "ClusterIP":
        if query.node_port:
            http["nodePort"] = query.node_port
        if query.grpc_node_port:
            grpc["nodePort"] = query.grpc_node_port
    spec = {"ports": [http, grpc, admin], "type": service_type}
    return _service(server, names.query_service(ref), "service-query", spec, annotations)


def _agent_service(server: DesiredServer) -> Json:
    spec = {"ports": [_service_port(server, port) for port in ports.AGENT_PORTS], "clusterIP": "None"}
    return _service(server, names.dns_name(server.name, "-agent"), "service-agent", spec, annotations={})


def _service(server: DesiredServer, name: str, component: str, spec: Json, annotations: Json) -> Json:
    selector = {key: value for key, value in server.pod_labels.items() if key in names.RESERVED_LABELS}
    service = server.new_object(SERVICE, name, component, spec={"selector": selector, **spec})
    return merged(service, {"metadata": present({"annotations": annotations})})


def _service_port(server: DesiredServer, port: Port) -> Json:
    """Returns a port of a Service. Only the admin port changes its number where an option moves it in the pod."""
    in_the_pod = server.settings.port(port)
    has_tls = port is ports.JAEGER_GRPC and server.settings.is_on("collector.grpc.tls.enabled")
    return {
        "name": f"tls-{port.name}" if has_tls else port.name,
        "port": in_the_pod if port == server.admin_port else port.number,
        "targetPort": in_the_pod,
        "protocol": port.protocol,
    }

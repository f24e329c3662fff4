"""The Route to the UI, and the link to it in OpenShift's console."""

from __future__ import annotations

from ..._core.objects import Json, Ref, merged, present
from .. import names, ports
from ..instance import Instance


def route_name(ref: Ref) -> str:
    """Returns a name that is short enough for the host name <route>-<namespace>, which OpenShift makes of it."""
    room = names.LABEL_LENGTH - len("-") - len(ref.namespace)
    return names.dns_name(ref.name, length=max(room, 1))


def route(instance: Instance) -> Json:
    ref = instance.ref
    ingress = instance.spec.ingress
    spec: Json = {
        "to": {"kind": "Service", "name": names.query_service(ref)},
        "port": {"targetPort": "https-query" if instance.has_proxy else ports.QUERY_HTTP.name},
        "tls": {"termination": "reencrypt" if instance.has_proxy else "edge"},
    }
    if ingress.hosts and ingress.hosts[0]:
        spec["host"] = ingress.hosts[0]
    body = names.new_object(names.ROUTE, ref, names.INGRESS_PART, route_name(ref), "query-route", spec=spec)
    return merged(body, {"metadata": present({"annotations": ingress.annotations})})


def console_link_name(ref: Ref) -> str:
    return f"jaeger-{ref.namespace}-{ref.name}"


def console_link(ref: Ref, url: str) -> Json:
    spec = {
        "href": url,
        "text": f"Jaeger [{ref.name}]",
        "location": "NamespaceDashboard",
        "namespaceDashboard": {"namespaces": [ref.namespace]},
    }
    name = console_link_name(ref)
    return names.new_object(names.CONSOLE_LINK, ref, names.INGRESS_PART, name, "console-link", spec=spec)

"""The way to the UI: an Ingress, or on OpenShift a Route and a link in the console."""

from __future__ import annotations

from .._core.objects import Json, Ref, dig, merged, present
from .._kube.api_types import INGRESS
from . import names, openshift, pods, roles
from .instance import Instance


def console_link_name(ref: Ref) -> str:
    return f"jaeger-{ref.namespace}-{ref.name}"


def objects(instance: Instance, may_link: bool) -> list[Json]:
    reader = next((given for role, given in instance.given.items() if role.queries), None)
    if not (reader and instance.publishes_its_ui):
        return []
    path = reader.get("query.base-path")
    if not instance.openshift:
        return [_ingress(instance, path)]
    route = _route(instance)
    host = route["spec"].get("host") or dig(instance.existing.get(Ref.of(route)), "spec", "host")
    return [route, _console_link(instance.ref, f"https://{host}{path}")] if host and may_link else [route]


def _ingress(instance: Instance, path: str) -> Json:
    ref, settings = instance.ref, instance.spec.ingress
    backend = {"service": {"name": names.query_service(ref), "port": {"number": roles.QUERY_HTTP.number}}}
    spec: Json = {"defaultBackend": backend}
    if settings.hosts or path:
        path = path or ("" if settings.path_type == "ImplementationSpecific" else "/")
        paths = [present({"path": path, "pathType": settings.path_type, "backend": backend})]
        spec = {"rules": [present({"host": host, "http": {"paths": paths}}) for host in settings.hosts or [""]]}
    tls = [each.as_json() for each in settings.tls] or (settings.secret_name and [{"secretName": settings.secret_name}])
    spec |= present({"tls": tls, "ingressClassName": settings.ingress_class_name})
    ingress = names.labelled(INGRESS, ref, names.INGRESS, f"{ref.name}-query", "query-ingress", spec=spec)
    return merged(ingress, pods.workload_metadata(instance, settings, names.INGRESS, {}))


def _route(instance: Instance) -> Json:
    ref, settings = instance.ref, instance.spec.ingress
    name = openshift.route_name(ref)
    host = next(iter(settings.hosts), "")
    spec = {
        "to": {"kind": "Service", "name": names.query_service(ref)},
        "port": {"targetPort": "https-query" if instance.has_proxy else roles.QUERY_HTTP.name},
        "tls": {"termination": "reencrypt" if instance.has_proxy else "edge"},
        **present({"host": host}),
    }
    route = names.labelled(names.ROUTE, ref, names.INGRESS, name, "query-route", spec=spec)
    return merged(route, {"metadata": present({"annotations": settings.annotations})})


def _console_link(ref: Ref, address: str) -> Json:
    spec = {
        "href": address,
        "text": f"Jaeger [{ref.name}]",
        "location": "NamespaceDashboard",
        "namespaceDashboard": {"namespaces": [ref.namespace]},
    }
    return names.labelled(names.CONSOLE_LINK, ref, names.INGRESS, console_link_name(ref), "console-link", spec=spec)

"""The way to the UI: an Ingress, or on OpenShift a Route and a link in the console."""

from __future__ import annotations

from ..._core.objects import Json, Ref, dig, merged, present
from ..._kube.api_types import INGRESS
from .. import names, ports
from ..instance import Instance
from ..openshift.route import console_link, route
from ..pods.templates import workload_metadata
from ..spec.jaeger import Ingress


def objects(instance: Instance, may_link: bool) -> list[Json]:
    """Returns what publishes the UI. `may_link` says whether this user may write ConsoleLinks."""
    if not (instance.reader and instance.publishes_its_ui):
        return []
    base_path = instance.user_settings[instance.reader].get("query.base-path")
    if not instance.on_openshift:
        return [_ingress(instance, base_path)]

    wanted_route = route(instance)
    # Where the spec names no host, OpenShift chooses one once the Route exists.
    existing_route = instance.existing.get(Ref.of(wanted_route))
    host = wanted_route["spec"].get("host") or dig(existing_route, "spec", "host")
    if host and may_link:
        return [wanted_route, console_link(instance.ref, f"https://{host}{base_path}")]
    return [wanted_route]


def _ingress(instance: Instance, base_path: str) -> Json:
    ref = instance.ref
    settings = instance.spec.ingress
    backend = {"service": {"name": names.query_service(ref), "port": {"number": ports.QUERY_HTTP.number}}}

    spec: Json = {}
    if settings.hosts or base_path:
        spec["rules"] = _rules(settings, base_path, backend)
    else:
        spec["defaultBackend"] = backend
    if settings.tls:
        spec["tls"] = [entry.as_json() for entry in settings.tls]
    elif settings.secret_name:
        spec["tls"] = [{"secretName": settings.secret_name}]
    if settings.ingress_class_name:
        spec["ingressClassName"] = settings.ingress_class_name

    ingress = names.new_object(INGRESS, ref, names.INGRESS_PART, f"{ref.name}-query", "query-ingress", spec=spec)
    return merged(ingress, workload_metadata(instance, settings, names.INGRESS_PART, labels={}))


def _rules(settings: Ingress, base_path: str, backend: Json) -> list[Json]:
    path = base_path
    if not path and settings.path_type != "ImplementationSpecific":
        path = "/"
    paths = [present({"path": path, "pathType": settings.path_type, "backend": backend})]
    # A rule with no host is for every host.
    hosts = settings.hosts or ("",)
    return [present({"host": host, "http": {"paths": paths}}) for host in hosts]

"""A Jaeger in the playbook `doctor`: whether its storage is down."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..._core.objects import DNS_LABEL, Json, Ref, dig
from ..._engine.context import Context
from ..._engine.doctor.commands import Commands
from ..._engine.doctor.examination import Examination
from ..._engine.doctor.findings import Depth, Finding, Remedy, Severity, not_examined
from ..._engine.doctor.parts import Parts, observe_parts, unready_among
from ..._engine.doctor.words import listed
from ..._kube.api_types import DAEMON_SET, DEPLOYMENT, SECRET, SERVICE, ApiType
from ..._kube.live import Live, unless_forbidden
from ..model.existing import owned_objects
from ..model.servers import servers_among
from ..record.jaeger import JaegerRecord
from ..record.server_notes import notes_of
from ..roles import Role
from ..storage.location import DIGEST_PREFIX
from .status import reduced_spec, status, storage_health
from .storage_health import ANSWERS, FAILS, UNCHECKED, Health

_ENDPOINT_SLICE = ApiType("discovery.k8s.io/v1", "EndpointSlice", "endpointslices")
_SERVICE_LABEL = "kubernetes.io/service-name"
# The keys of a location that give the main storage's addresses.
_ADDRESS_OPTIONS = ("es.server-urls", "cassandra.servers", "grpc-storage.server")
# A location writes the address of a Service as NAME.NAMESPACE.
_SERVICE_ADDRESS = re.compile(rf"(?P<name>{DNS_LABEL.pattern})\.(?P<namespace>{DNS_LABEL.pattern})([:/].*)?")


class Storage(NamedTuple):
    kind: str
    health: Health
    addresses: Sequence[str] = ()
    # Whether each Service among the addresses has an endpoint that is ready.
    services: Mapping[Ref, bool] = {}

    @property
    def has_no_endpoint(self) -> bool:
        """Whether every address is a Service with nothing behind it."""
        return bool(self.addresses) and len(self.services) == len(self.addresses) and not any(self.services.values())


def examine(ref: Ref, live: Live, context: Context) -> Examination:
    parts = observe_parts(ref, live, [DEPLOYMENT, DAEMON_SET])
    existing = owned_objects(ref, live, [DEPLOYMENT, SECRET])
    record = JaegerRecord.among(existing, ref)
    servers = servers_among(existing, ref)
    findings = []
    if record.is_accepted and servers:
        storage = _observe_storage(ref, record, servers, live)
        if finding := storage_down(storage, parts, Commands.of(context.params)) or _storage_unchecked(storage, parts):
            findings.append(finding)
    return Examination(status=status(ref, live, context), parts=[parts], findings=findings)


def _observe_storage(ref: Ref, record: JaegerRecord, servers: Mapping[Role, Json], live: Live) -> Storage:
    spec = reduced_spec(ref, record.spec)
    health = storage_health(ref, spec, servers, live)
    if health.state == ANSWERS or spec.storage.is_within_the_server:
        return Storage(spec.storage.kind, health)
    lists = [note.location.get(option, "") for note in notes_of(servers.values()) for option in _ADDRESS_OPTIONS]
    addresses = sorted({each for text in lists for each in text.split(",") if each})
    # An address from a Secret is known only by its digest.
    addresses = [each for each in addresses if not each.startswith(DIGEST_PREFIX)]
    services = {}
    for named in filter(None, map(_SERVICE_ADDRESS.fullmatch, addresses)):
        service = Ref(SERVICE.kind, named["namespace"], named["name"])
        has_endpoint = unless_forbidden(lambda: _has_a_ready_endpoint(service, live))  # noqa: B023 - called at once
        if has_endpoint is not None:
            services[service] = has_endpoint
    return Storage(spec.storage.kind, health, addresses, services)


def _has_a_ready_endpoint(service: Ref, live: Live) -> bool | None:
    """None if there is no such Service, or if it only stands for a name outside the cluster."""
    body = live.get(SERVICE, service.namespace, service.name)
    if not body or dig(body, "spec", "type") == "ExternalName":
        return None
    slices = live.items(_ENDPOINT_SLICE, service.namespace, f"{_SERVICE_LABEL}={service.name}")
    endpoints = [endpoint for each in slices for endpoint in each.get("endpoints") or ()]
    return any(dig(endpoint, "conditions", "ready", default=True) for endpoint in endpoints)


def storage_down(storage: Storage, parts: Parts, commands: Commands) -> Finding | None:
    if storage.health.state != FAILS and not storage.has_no_endpoint:
        return None
    place = f" at {listed(storage.addresses)}" if storage.addresses else ""
    cause = f"the {storage.kind} storage{place} does not answer, so traces can be neither stored nor read"
    evidence = [f"The query server says: {storage.health.reason}"] if storage.health.state == FAILS else []
    evidence += [f"{service} has no endpoint that is ready." for service, has in storage.services.items() if not has]
    remedies = [Remedy("Bring the storage back. Jaeger then reconnects by itself.")]
    for service in storage.services:
        command = commands.kubectl(service.namespace, "describe", "service", service.name)
        remedies.append(Remedy("See what stands behind its Service:", command))
    remedies.append(commands.apply("If its address or its login has changed, correct the manifest and apply it:"))
    # A server that starts meanwhile exits, or does not become ready.
    started = [pod for pod in parts.pods if dig(pod, "status", "phase") == "Running"]
    return Finding(
        code="storage-down",
        severity=Severity.ERROR,
        depth=Depth.KIND,
        resources=[parts.owner],
        cause=cause,
        evidence=evidence,
        remedies=remedies,
        explains=unready_among(started) | {parts.owner},
    )


def _storage_unchecked(storage: Storage, parts: Parts) -> Finding | None:
    if storage.health.state != UNCHECKED or not storage.health.reason:
        return None
    return not_examined(parts.owner, "the storage", storage.health.reason, about=[parts.owner])

"""The ports, options and Secrets with which a store's gateways start."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from ...._core.errors import Refusal
from ...._core.objects import Json, decoded
from ...._kube.api_types import SECRET
from ...._kube.live import Live
from ...model import inherited
from ...model.cluster import Cluster
from ...pods import containers, mounts
from ...spec.services.object_store import ObjectStoreSpec
from . import rgw_names

# The decoded data of the Secrets that the spec names, by their names. One that is missing has no keys.
Secrets = Mapping[str, Mapping[str, str]]

CERTIFICATE_PATH = "/etc/ceph-tls"
_APIS_BUT_S3 = ("s3website", "swift", "swift_auth", "admin", "sts", "iam", "notifications")


@dataclass(frozen=True)
class Port:
    of_service: int
    of_container: int


@dataclass(frozen=True)
class CommandLine:
    arguments: list[str]
    # The container's variables that the arguments refer to, so that no secret value is in the Deployment.
    variables: list[Json]


def read_secrets(namespace: str, spec: ObjectStoreSpec, live: Live) -> Secrets:
    secret_names = {source.name for source in spec.gateway.rgw_config_from_secret.values()}
    secret_names.add(spec.gateway.certificate)
    return {name: decoded(live.given(SECRET, namespace, name)) for name in sorted(secret_names) if name}


def is_on_host(cluster: Cluster, spec: ObjectStoreSpec) -> bool:
    if spec.gateway.host_network is None:
        return cluster.spec.network.on_host
    return spec.gateway.host_network


def ports(cluster: Cluster, store: str, spec: ObjectStoreSpec) -> dict[str, Port]:
    """The ports that are served, by scheme. On the host network, the gateway listens on the Service's own."""
    gateway = spec.gateway
    on_host = is_on_host(cluster, spec)
    served = {}
    if gateway.port:
        served["http"] = Port(gateway.port, gateway.port if on_host else 8080)
    if gateway.secure_port and gateway.certificate:
        is_direct = on_host or _listens_as_under_rook(cluster, store, gateway.secure_port)
        served["https"] = Port(gateway.secure_port, gateway.secure_port if is_direct else 8443)
    return served


def _listens_as_under_rook(cluster: Cluster, store: str, secure_port: int) -> bool:
    """Whether they listen on securePort itself. Those from Rook do, so that its Service reaches ours too."""
    deployment = cluster.daemons("rgw").get(rgw_names.daemon_id(store))
    arguments = inherited.arguments_of(deployment) if deployment else []
    return any(f"ssl_port={secure_port}" in argument.split() for argument in arguments)


def command_line(cluster: Cluster, store: str, spec: ObjectStoreSpec, secrets: Secrets) -> CommandLine:
    gateway = spec.gateway
    # The last of two flags wins, so the user's own options come after the implied ones.
    plain_options = {
        **_hosting_options(cluster.ref.namespace, store, spec),
        **_protocol_options(spec),
        **gateway.rgw_config,
        **gateway.rgw_command_flags,
    }
    options = {name: containers.escape_dollars(value) for name, value in plain_options.items()}

    variables = []
    for index, (name, source) in enumerate(gateway.rgw_config_from_secret.items()):
        if source.key in secrets[source.name]:
            variable = f"RGW_OPTION_{index}"
            options[name] = f"$({variable})"
            variables.append(containers.env_from_secret(variable, source.name, source.key))
        elif not source.optional:
            raise Refusal(f"spec.gateway.rgwConfigFromSecret.{name}: no Secret {source.name} with the key {source.key}")

    arguments = [
        f"--keyring={mounts.KEYRING_PATH}",
        f"--rgw-frontends={_frontend(cluster, store, spec, secrets)}",
        *rgw_names.zone_flags(store),
        *(f"--{name.replace(' ', '_')}={value}" for name, value in options.items()),
    ]
    return CommandLine(arguments, variables)


def _frontend(cluster: Cluster, store: str, spec: ObjectStoreSpec, secrets: Secrets) -> str:
    """The value of `rgw_frontends`."""
    served = ports(cluster, store, spec)
    words = ["beast"]
    if "http" in served:
        words.append(f"port={served['http'].of_container}")
    if "https" in served:
        words.append(f"ssl_port={served['https'].of_container}")
        words += _certificate_settings(spec, secrets)
    return " ".join(words)


def _certificate_settings(spec: ObjectStoreSpec, secrets: Secrets) -> list[str]:
    name = spec.gateway.certificate
    secret = secrets[name]
    is_tls_secret = "tls.crt" in secret and "tls.key" in secret
    is_made_by_openshift = not spec.gateway.ssl_certificate_ref  # so it may not be there yet
    if is_tls_secret or is_made_by_openshift:
        return [f"ssl_certificate={CERTIFICATE_PATH}/tls.crt", f"ssl_private_key={CERTIFICATE_PATH}/tls.key"]
    if "cert" in secret:
        return [f"ssl_certificate={CERTIFICATE_PATH}/cert"]
    raise Refusal(f"spec.gateway.sslCertificateRef: no Secret {name} with tls.crt and tls.key, or with cert")


def _hosting_options(namespace: str, store: str, spec: ObjectStoreSpec) -> dict[str, str]:
    hosts = []
    if spec.hosting.advertise_endpoint:
        hosts.append(spec.hosting.advertise_endpoint.dns_name)
    hosts += spec.hosting.dns_names
    if not hosts:
        return {}
    hosts.append(rgw_names.service_host(namespace, store))  # a name that is not listed would be taken for a bucket's
    without_repeats = dict.fromkeys(hosts)
    return {"rgw_dns_name": ",".join(without_repeats)}


def _protocol_options(spec: ObjectStoreSpec) -> dict[str, str]:
    protocols = spec.protocols
    swift = protocols.swift
    options = {}
    if protocols.enable_apis:
        options["rgw_enable_apis"] = ",".join(protocols.enable_apis)
    elif protocols.s3.enabled is False or swift.url_prefix == "/":
        options["rgw_enable_apis"] = ",".join(_APIS_BUT_S3)
    if swift.url_prefix:
        options["rgw_swift_url_prefix"] = swift.url_prefix
    if swift.account_in_url is not None:
        options["rgw_swift_account_in_url"] = str(swift.account_in_url).lower()
    if swift.versioning_enabled is not None:
        options["rgw_swift_versioning_enabled"] = str(swift.versioning_enabled).lower()
    return options

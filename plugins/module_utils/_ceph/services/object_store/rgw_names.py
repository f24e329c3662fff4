"""The names and addresses that follow from an object store's name and spec."""

from __future__ import annotations

from dataclasses import dataclass

from ...._core.objects import Json, decoded
from ... import names
from ...model.admin import tool
from ...model.cluster import ExistingCluster
from ...model.keys import entity_in
from ...pods.keyrings import keyring_name
from ...spec.services.object_store import ObjectStoreSpec

# Its value is the name of the store.
LABEL = "rook_object_store"


@dataclass(frozen=True)
class Endpoint:
    scheme: str
    host: str
    port: int

    @property
    def url(self) -> str:
        return f"{self.scheme}://{self.host}:{self.port}"


def daemon_id(store: str) -> str:
    """The id of the one Deployment that runs all of a store's gateways."""
    return f"{store}-a"


def entity(cluster: ExistingCluster, store: str) -> str:
    """The user as whom its gateways sign in. Their keyring has the last word: Rook writes dots for dashes."""
    secret = cluster.get("Secret", keyring_name("rgw", daemon_id(store)))
    return entity_in(decoded(secret).get("keyring", "")) or f"client.rgw.{store}.a"


def service_name(store: str) -> str:
    return names.daemon("rgw", store)


def service_host(namespace: str, store: str) -> str:
    return f"{service_name(store)}.{namespace}.svc"


def service_endpoint(namespace: str, store: str, spec: ObjectStoreSpec) -> Endpoint:
    """Where the store's Service answers. HTTP is preferred if it has both."""
    host = service_host(namespace, store)
    if spec.gateway.port:
        return Endpoint("http", host, spec.gateway.port)
    return Endpoint("https", host, spec.gateway.secure_port)


def client_endpoint(namespace: str, store: str, spec: ObjectStoreSpec, prefers_https: bool) -> Endpoint:
    """The endpoint that clients are told: the one that the spec advertises, or else the Service."""
    advertised = spec.hosting.advertise_endpoint
    if advertised:
        return Endpoint("https" if advertised.use_tls else "http", advertised.dns_name, advertised.port)
    if prefers_https and spec.gateway.certificate:
        return Endpoint("https", service_host(namespace, store), spec.gateway.secure_port)
    return service_endpoint(namespace, store, spec)


def zone_flags(store: str) -> list[str]:
    """The flags that select a store. As in Rook, it is its own realm, zone group and zone."""
    return [f"--rgw-realm={store}", f"--rgw-zonegroup={store}", f"--rgw-zone={store}"]


def radosgw_admin(store: str, *arguments: str) -> Json:
    """The command that runs radosgw-admin on this store."""
    return tool("radosgw-admin", *arguments, *zone_flags(store))


def title(what: str, name: str, store: str) -> str:
    """How plans and messages name a `user` or a `bucket`. In check mode, later steps know it as gone by this name."""
    return f"the {what} {name} of the store {store}"

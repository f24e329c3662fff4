"""What the Ceph CSI drivers need: users, their Secrets, and where the monitors are."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass

from .._core.objects import Json, Ref, encoded, present
from .._engine.actions import refuse_foreign
from .._engine.context import Context
from .._engine.converge import converge
from .._engine.plan import Action
from .._kube.api_types import CONFIG_MAP, ApiType
from .._kube.live import Live
from .._kube.ownership import owner_labels
from . import names, pods
from .admin import Admin, flat_caps, mon
from .ciphers import permission_for
from .cluster import Cluster

PART = "csi"
CONNECTION = ApiType("csi.ceph.io/v1", "CephConnection", "cephconnections")
PROFILE = ApiType("csi.ceph.io/v1", "ClientProfile", "clientprofiles")
_BLOCKLIST = "allow command 'osd blocklist'"


@dataclass(frozen=True)
class User:
    driver: str
    role: str
    caps: Mapping[str, str]

    @property
    def secret(self) -> str:
        return f"rook-csi-{self.driver}-{self.role}"

    def entity(self, generation: int) -> str:
        return f"client.csi-{self.driver}-{self.role}" + (f".{generation}" if generation else "")


USERS = (
    User("rbd", "node", {"mon": "profile rbd", "mgr": "allow rw", "osd": "profile rbd"}),
    User("rbd", "provisioner", {"mon": f"profile rbd, {_BLOCKLIST}", "mgr": "allow rw", "osd": "profile rbd"}),
    User("cephfs", "node", {"mon": "allow r", "mgr": "allow rw", "osd": "allow rwx tag cephfs *=*", "mds": "allow rw"}),
    User(
        "cephfs",
        "provisioner",
        {"mon": f"allow r, {_BLOCKLIST}", "mgr": "allow rw", "osd": "allow rw tag cephfs metadata=*", "mds": "allow *"},
    ),
)


@dataclass(frozen=True)
class IssueClientKey(Action):
    admin: Admin
    command: Json
    secret: Json
    replaces: bool = False

    def vet(self, context: Context, live: Live) -> None:
        refuse_foreign(self.secret, context, live, adoptable=False)

    def perform(self, context: Context) -> None:
        (reply,) = self.admin.change(context.client, [self.command])
        user = self.command["arguments"]["entity"].removeprefix("client.")
        data = {"data": encoded({"userID": user, "userKey": reply.json()[0]["key"]})}
        if self.replaces:
            context.client.patch(self.secret, data)
        else:
            context.client.create({**self.secret, **data})


def key_request(cluster: Cluster, entity: str, caps: Mapping[str, str], key_type: str) -> Json:
    has_choice = cluster.release and cluster.release.version.has_aes256k
    return mon(
        "auth get-or-create",
        entity=entity,
        caps=flat_caps(caps),
        **present({"key_type": key_type if has_choice else ""}),
    )


def users(cluster: Cluster, driver: str) -> list[Action]:
    settings = cluster.spec.security.cephx.csi
    actions: list[Action] = []
    for user in USERS if not cluster.spec.csi.skip_user_creation else ():
        secret = pods.key_secret(cluster, user.secret)
        if user.driver == driver and Ref.of(secret) not in cluster.existing:
            command = key_request(cluster, user.entity(settings.wanted_generation), user.caps, settings.key_type)
            actions.append(
                IssueClientKey("create", str(Ref.of(secret)), "for the CSI driver", cluster.admin, command, secret)
            )
    return [*permission_for(cluster, settings.key_type), *actions] if actions else []


def replacement(cluster: Cluster, user: User, generation: int, key_type: str) -> Action:
    command = key_request(cluster, user.entity(generation), user.caps, key_type)
    target, secret = f"the key in the Secret {user.secret}", pods.key_secret(cluster, user.secret)
    return IssueClientKey("rotate", target, f"to {user.entity(generation)}", cluster.admin, command, secret, True)


def observe_objects(cluster: Cluster, live: Live) -> dict[Ref, Json] | None:
    """None unless ceph-csi-operator's kinds are installed."""
    return live.owned(cluster.ref, CONNECTION, PROFILE) if live.serves(CONNECTION) and live.serves(PROFILE) else None


def _profiles(cluster: Cluster, changing: Mapping[Ref, Json | None]) -> dict[str, str]:
    """Each clusterID for StorageClasses, with its subvolume group."""
    stored = {
        ref: each.get("spec")
        for ref, each in cluster.dependants.items()
        if ref.kind == names.SUBVOLUME_GROUP and not each.get("deleting")
    }
    groups = {
        cluster_id(ref, spec): spec.get("name") or ref.name
        for ref, spec in sorted({**stored, **changing}.items())
        if spec
    }
    return {cluster.ref.namespace: "", **groups}


def cluster_id(group: Ref, spec: Json) -> str:
    return str(spec.get("clusterID") or f"{group.namespace}-{group.name}")


def _objects(cluster: Cluster, profiles: Mapping[str, str], with_operator: bool) -> list[Json]:
    namespace, labels, spec = cluster.ref.namespace, owner_labels(cluster.ref, PART), cluster.spec.csi
    monitors = [monitor.endpoint for monitor in cluster.monitors if monitor.address and not monitor.retiring]
    entries = [
        {"clusterID": name, "monitors": monitors, **present({"cephFS": present({"subvolumeGroup": group})})}
        for name, group in profiles.items()
    ]
    objects = [CONFIG_MAP.build(namespace, "rook-ceph-csi-config", labels, data={"config.json": json.dumps(entries)})]
    if with_operator:
        affinity = (
            {"crushLocationLabels": list(spec.read_affinity.crush_location_labels)}
            if spec.read_affinity.enabled
            else None
        )
        objects.append(
            CONNECTION.build(
                namespace, namespace, labels, spec=present({"monitors": monitors, "readAffinity": affinity})
            )
        )
        for name, group in profiles.items():
            profile = {
                "cephConnectionRef": {"name": namespace},
                **present({"cephFs": present({"subVolumeGroup": group})}),
            }
            objects.append(PROFILE.build(namespace, name, labels, spec=profile))
    return objects


def connection(
    cluster: Cluster, operators_objects: Mapping[Ref, Json] | None, changing: Mapping[Ref, Json | None] | None = None
) -> list[Action]:
    wanted = _objects(cluster, _profiles(cluster, changing or {}), operators_objects is not None)
    return converge(wanted, {**cluster.existing, **(operators_objects or {})}, PART)

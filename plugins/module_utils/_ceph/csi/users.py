"""The Ceph users of the CSI drivers, and the Secrets with their keys."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..._core.objects import Json, Ref, encoded
from ..._engine.actions import Patch, refuse_foreign
from ..._engine.context import Context
from ..._engine.plan import Action
from ..._kube.live import Live
from ..model.admin import Admin, flat_caps, mon
from ..model.ciphers import permission_for, type_for_kernels
from ..model.cluster import Cluster
from ..pods import keyrings
from .drivers import CEPHFS

_BLOCKLIST = "allow command 'osd blocklist'"


def secret_name(driver: str, role: str) -> str:
    return f"rook-csi-{driver}-{role}"


@dataclass(frozen=True)
class User:
    # `rbd` or `cephfs`.
    driver: str
    # `node` or `provisioner`.
    role: str
    caps: Mapping[str, str]

    @property
    def secret(self) -> str:
        return secret_name(self.driver, self.role)

    def entity(self, generation: int) -> str:
        """Its name in Ceph. Each rotation makes a new user, whose name ends in the generation."""
        first_name = f"client.csi-{self.driver}-{self.role}"
        return f"{first_name}.{generation}" if generation else first_name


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
    """Asks Ceph for a user's key, and stores it in a Secret."""

    admin: Admin
    command: Json
    secret: Json
    # Whether the Secret exists, with an earlier key.
    replaces: bool = False
    is_for_cephfs: bool = False

    def vet(self, context: Context, live: Live) -> None:
        refuse_foreign(self.secret, context, live, adoptable=False)

    def perform(self, context: Context) -> None:
        (reply,) = self.admin.change(context.client, [self.command])
        user_id = self.command["arguments"]["entity"].removeprefix("client.")
        data = encoded({"userID": user_id, "userKey": reply.json()[0]["key"]})
        if self.is_for_cephfs:
            data |= _under_admin_names(data)
        if self.replaces:
            context.client.patch(self.secret, {"data": data})
        else:
            context.client.create({**self.secret, "data": data})


def _under_admin_names(data: Mapping[str, str]) -> dict[str, str]:
    """Before ceph-csi 3.14, the CephFS driver reads its user under these names only."""
    return {"adminID": data["userID"], "adminKey": data["userKey"]}


def complete_secrets(cluster: Cluster) -> list[Action]:
    """Adds the names that older CephFS drivers read to the Secrets that lack them."""
    actions: list[Action] = []
    for user in managed(cluster):
        secret = cluster.get("Secret", user.secret) or {}
        data = secret.get("data", {})
        if user.driver == CEPHFS and "adminKey" not in data and {"userID", "userKey"} <= data.keys():
            actions.append(Patch.of(secret, {"data": _under_admin_names(data)}, "the same key for older drivers"))
    return actions


def managed(cluster: Cluster) -> Sequence[User]:
    """The users that are ours to create and to rotate."""
    return () if cluster.spec.csi.skip_user_creation else USERS


def has_key_types(cluster: Cluster) -> bool:
    """Whether the cluster's release has more than one type of key."""
    return bool(cluster.release and cluster.release.version.has_aes256k)


def key_request(cluster: Cluster, entity: str, caps: Mapping[str, str], key_type: str) -> Json:
    """The command that creates a user if it is new, and answers with its key."""
    arguments: Json = {"entity": entity, "caps": flat_caps(caps)}
    if key_type and has_key_types(cluster):
        arguments["key_type"] = key_type
    return mon("auth get-or-create", **arguments)


def create_missing(cluster: Cluster, *drivers: str) -> list[Action]:
    """Creates those users of these types of driver that have no Secret yet."""
    key_type = type_for_kernels(cluster)
    missing = [user for user in managed(cluster) if user.driver in drivers and not cluster.get("Secret", user.secret)]
    if not missing:
        return []
    return [*permission_for(cluster, key_type), *(_first_key(cluster, user, key_type) for user in missing)]


def _first_key(cluster: Cluster, user: User, key_type: str) -> Action:
    entity = user.entity(cluster.spec.security.cephx.csi.wanted_generation)
    secret = keyrings.key_secret(cluster, user.secret)
    return IssueClientKey(
        verb="create",
        target=str(Ref.of(secret)),
        reason="for the CSI driver",
        admin=cluster.admin,
        command=key_request(cluster, entity, user.caps, key_type),
        secret=secret,
        is_for_cephfs=user.driver == CEPHFS,
    )


def replace_key(cluster: Cluster, user: User, generation: int, key_type: str) -> Action:
    """Creates the user of a new generation, and puts its key into the driver's Secret."""
    entity = user.entity(generation)
    return IssueClientKey(
        verb="rotate",
        target=f"the key in the Secret {user.secret}",
        reason=f"to {entity}",
        admin=cluster.admin,
        command=key_request(cluster, entity, user.caps, key_type),
        secret=keyrings.key_secret(cluster, user.secret),
        replaces=True,
        is_for_cephfs=user.driver == CEPHFS,
    )

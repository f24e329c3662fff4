"""The Ceph users of the CSI drivers, and the Secrets with their keys."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..._core.objects import Json, Ref, encoded
from ..._engine.actions import refuse_foreign
from ..._engine.context import Context
from ..._engine.plan import Action
from ..._kube.live import Live
from ..model.admin import Admin, flat_caps, mon
from ..model.ciphers import permission_for
from ..model.cluster import Cluster
from ..pods import keyrings

_BLOCKLIST = "allow command 'osd blocklist'"


@dataclass(frozen=True)
class User:
    # `rbd` or `cephfs`.
    driver: str
    # `node` or `provisioner`.
    role: str
    caps: Mapping[str, str]

    @property
    def secret(self) -> str:
        return f"rook-csi-{self.driver}-{self.role}"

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

    def vet(self, context: Context, live: Live) -> None:
        refuse_foreign(self.secret, context, live, adoptable=False)

    def perform(self, context: Context) -> None:
        (reply,) = self.admin.change(context.client, [self.command])
        user_id = self.command["arguments"]["entity"].removeprefix("client.")
        data = encoded({"userID": user_id, "userKey": reply.json()[0]["key"]})
        if self.replaces:
            context.client.patch(self.secret, {"data": data})
        else:
            context.client.create({**self.secret, "data": data})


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


def create_missing(cluster: Cluster, driver: str) -> list[Action]:
    """Creates those users of a driver that have no Secret yet."""
    settings = cluster.spec.security.cephx.csi
    creations: list[Action] = []
    for user in managed(cluster):
        secret = keyrings.key_secret(cluster, user.secret)
        ref = Ref.of(secret)
        if user.driver == driver and ref not in cluster.existing:
            command = key_request(cluster, user.entity(settings.wanted_generation), user.caps, settings.key_type)
            creations.append(IssueClientKey("create", str(ref), "for the CSI driver", cluster.admin, command, secret))
    if not creations:
        return []
    return [*permission_for(cluster, settings.key_type), *creations]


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
    )

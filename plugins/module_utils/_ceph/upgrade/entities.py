"""The CephX entities whose keys a rotation of the daemons' keys replaces, and the action that gives one a new key."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from ..._core.objects import Json, decoded, dig, encoded, labels_of
from ..._engine.context import Context
from ..._engine.plan import Action
from .. import names
from ..model import protection
from ..model.admin import Admin, mon
from ..model.cluster import Cluster
from ..model.keys import ADMIN_KEY_FIELD, AES256K, MONITOR_KEY_FIELD, MONITORS, key_in, keyring
from ..osd import deployments, placement, recovery_watcher
from ..pods.keyrings import keyring_name
from ..services.object_store import rgw_names

# Ceph's answers to `auth get`, by the entity's name.
AuthEntries = Mapping[str, Json]
# The field of a Secret that holds a whole keyring. Any other holds a bare key.
_KEYRING_FIELD = "keyring"


@dataclass(frozen=True)
class Entity:
    """One of our users in Ceph, such as `osd.3`, and the Secret with its key."""

    name: str
    secret: str
    secret_field: str = _KEYRING_FIELD
    # The type of daemon whose restart takes a new key up. None for a key that is read at each use.
    restarts_with: str | None = None
    # Of the one daemon that uses the key, if there is such a daemon.
    deployment: Json | None = None

    def stored_key(self, cluster: Cluster) -> str:
        """Returns the key in the Secret. It is "" for an OSD that still uses the key on its disk."""
        stored = decoded(cluster.get("Secret", self.secret)).get(self.secret_field, "")
        return key_in(stored) if self.secret_field == _KEYRING_FIELD else stored

    def has_unused_key(self, cluster: Cluster, entries: AuthEntries) -> bool:
        """Whether its Secret holds a pending key, which Ceph has yet to see in use."""
        return bool(dig(entries, self.name, "pending_key") == self.stored_key(cluster))

    def secret_data(self, key: str) -> dict[str, str]:
        """Returns the Secret's `data` that stores this key."""
        text = keyring(self.name, key) if self.secret_field == _KEYRING_FIELD else key
        return encoded({self.secret_field: text})


def our_entities(cluster: Cluster) -> list[Entity]:
    """Returns them in the order in which they get new keys: the monitors first, and the administrator last."""
    monitors = Entity(MONITORS, names.IDENTITY, MONITOR_KEY_FIELD, restarts_with="mon")
    administrator = Entity(cluster.admin.identity.user, names.IDENTITY, ADMIN_KEY_FIELD)
    return [monitors, *_daemons(cluster), *_helper_clients(cluster), administrator]


def _daemons(cluster: Cluster) -> list[Entity]:
    entities = []
    for name, body in cluster.daemons("mgr").items():
        entities.append(Entity(f"mgr.{name}", keyring_name("mgr", name), restarts_with="mgr", deployment=body))
    for name, body in cluster.daemons("osd").items():
        secret = deployments.keyring_name(placement.OsdPlacement.of(body).uuid)
        entities.append(Entity(f"osd.{name}", secret, restarts_with="osd", deployment=body))
    for name, body in cluster.daemons("mds").items():
        entities.append(Entity(f"mds.{name}", keyring_name("mds", name), restarts_with="mds", deployment=body))
    for name, body in cluster.daemons("rgw").items():
        gateway = rgw_names.entity(cluster, labels_of(body)[rgw_names.LABEL])
        entities.append(Entity(gateway, keyring_name("rgw", name), restarts_with="rgw", deployment=body))
    return entities


def _helper_clients(cluster: Cluster) -> list[Entity]:
    possible = [
        Entity(recovery_watcher.ENTITY, recovery_watcher.KEYRING, restarts_with="osd"),
        Entity("client.bootstrap-osd", names.BOOTSTRAP_KEYRING),
        Entity("client.crash", names.CRASH_KEYRING),
    ]
    return [entity for entity in possible if cluster.get("Secret", entity.secret)]


@dataclass(frozen=True)
class NewKey(Action):
    """Has Ceph make a new key for the entity, and stores it in the entity's Secret."""

    admin: Admin
    entity: Entity
    # Without its data.
    secret: Json

    def perform(self, context: Context) -> None:
        key = self._get_new_key(context)
        context.secrets.add([key])
        data = {"data": self.entity.secret_data(key)}
        was_created = False
        if self.entity.secret != names.IDENTITY:  # an OSD has no Secret before its first rotation
            was_created = bool(context.client.create(protection.held_if_vital({**self.secret, **data})))
        if not was_created:
            context.client.patch(self.secret, data)

    def _get_new_key(self, context: Context) -> str:
        name = self.entity.name
        if name == MONITORS:  # they all read it from their own store, at once, so it needs no pending one
            (reply,) = self.admin.change(context.client, [mon("auth rotate", entity=name, key_type=AES256K)])
            return str(reply.json()[0]["key"])
        (reply,) = self.admin.change(context.client, [mon("auth get-or-create-pending", entity=name)])
        return str(reply.json()[0]["pending_key"])

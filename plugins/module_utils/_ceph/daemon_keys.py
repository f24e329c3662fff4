"""New keys for the daemons, the monitors and the administrator.

An entity gets a pending key, which Ceph swaps in when it is first used. Until then the old one works, so the run can
stop anywhere. The record notes a digest of each old key first: whoever still holds that one is yet to be done.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from .._core.objects import Json, Ref, decoded, dig, digest, encoded, labels_of
from .._engine.actions import Apply, Delete
from .._engine.context import Context
from .._engine.converge import applies
from .._engine.destruction import Destroy, Target
from .._engine.plan import Action, Plan, in_turn
from .._kube.disruption import RESTART
from .._kube.workloads import is_rolled_out
from . import (
    ciphers,
    identity,
    mgr_objects,
    names,
    osd_objects,
    pods,
    protection,
    recovery_watcher,
    rgw,
    rolling,
    service_pods,
)
from .admin import Admin, Tell, mon
from .cluster import Cluster
from .keys import AES256K, MONITORS, key_in, keyring, type_of
from .report import Report

_OLD_TYPE_ERRORS = {"AUTH_INSECURE_SERVICE_KEY_TYPE", "AUTH_INSECURE_SERVICE_TICKETS"}
EXPORT_AGAIN = "an export from before the rotation does not open this cluster after it; run ceph_export again"
_A_RELEASE_WITH_AES256K = (20, 2, 4)
IMAGE_HAS_AES256K = "the image holds Ceph 19.2.6, 20.2.4 or later"
_DONE = "that the daemons have new keys"

# Ceph's answers to `auth get`, by entity.
Entries = Mapping[str, Json]


@dataclass(frozen=True)
class Holder:
    """An entity of ours, and the Secret with its key."""

    entity: str
    secret: str
    field: str = "keyring"
    # The stage whose restart takes the new key up; none for a key that is read at each use.
    stage: str = ""
    deployment: Json | None = None

    def stored_key(self, cluster: Cluster) -> str:
        """Empty for an OSD that still uses the key on its disk."""
        stored = decoded(cluster.get("Secret", self.secret)).get(self.field, "")
        return key_in(stored) if self.field == "keyring" else stored


def holders(cluster: Cluster) -> list[Holder]:
    found = [Holder(MONITORS, names.IDENTITY, "mon-secret", "mon")]
    for name, body in cluster.daemons("mgr").items():
        found.append(Holder(f"mgr.{name}", mgr_objects.keyring_name(name), stage="mgr", deployment=body))
    for name, body in cluster.daemons("osd").items():
        secret = osd_objects.keyring_name(osd_objects.Seat.of(body).uuid)
        found.append(Holder(f"osd.{name}", secret, stage="osd", deployment=body))
    for name, body in cluster.daemons("mds").items():
        found.append(Holder(f"mds.{name}", service_pods.keyring_name("mds", name), stage="mds", deployment=body))
    for name, body in cluster.daemons("rgw").items():
        entity = rgw.entity(labels_of(body)[rgw.LABEL])
        found.append(Holder(entity, service_pods.keyring_name("rgw", name), stage="rgw", deployment=body))
    helpers = [
        Holder(recovery_watcher.ENTITY, recovery_watcher.KEYRING, stage="osd"),
        Holder("client.bootstrap-osd", names.BOOTSTRAP_KEYRING),
        Holder("client.crash", names.CRASH_KEYRING),
    ]
    found += [each for each in helpers if cluster.get("Secret", each.secret)]
    return [*found, Holder(cluster.admin.identity.user, names.IDENTITY, "ceph-secret")]


@dataclass(frozen=True)
class NewKey(Action):
    admin: Admin
    holder: Holder
    secret: Json

    def perform(self, context: Context) -> None:
        entity = self.holder.entity
        if entity == MONITORS:  # they all read it from their own store, at once, so it needs no pending one
            (reply,) = self.admin.change(context.client, [mon("auth rotate", entity=entity, key_type=AES256K)])
            key = reply.json()[0]["key"]
        else:
            (reply,) = self.admin.change(context.client, [mon("auth get-or-create-pending", entity=entity)])
            key = reply.json()[0]["pending_key"]
        context.secrets.add([key])
        data = {"data": encoded({self.holder.field: keyring(entity, key) if self.holder.field == "keyring" else key})}
        new_secret = protection.held_if_vital({**self.secret, **data})
        if self.holder.secret == names.IDENTITY or not context.client.create(new_secret):
            context.client.patch(self.secret, data)


def _has_aes256k(cluster: Cluster) -> bool:
    return bool(cluster.release and cluster.release.version.has_aes256k)


def _is_requested(cluster: Cluster) -> bool:
    return bool(cluster.spec.security.cephx.daemon.wanted_generation > cluster.record.get("daemon_key_generation", 0))


def _has_old_type(cluster: Cluster) -> bool:
    """After an upgrade to a Ceph with aes256k, the daemons' older keys are a health error."""
    is_flagged = _OLD_TYPE_ERRORS & (cluster.report or Report()).codes
    return _has_aes256k(cluster) and bool(is_flagged or type_of(cluster.admin.identity.monitor_key) != AES256K)


def is_due(cluster: Cluster) -> bool:
    is_wanted = cluster.record.get("rotation") or _is_requested(cluster) or _has_old_type(cluster)
    return bool(cluster.identity and cluster.all_daemons and is_wanted)


def may_become_due(cluster: Cluster) -> bool:
    """The image is yet to be probed, and may hold a release that rejects the keys that the daemons have."""
    has_old_keys = cluster.identity and type_of(cluster.identity.monitor_key) != AES256K
    return bool(not cluster.release and cluster.all_daemons and has_old_keys)


def foreseen_for_an_unknown_image(cluster: Cluster, entries: Entries) -> list[Action]:
    """The most that the image can bring about."""
    images = {cluster.named_image: {"version": _A_RELEASE_WITH_AES256K, "pinned": cluster.named_image}}
    assumed = replace(cluster, record=replace(cluster.record, values={**cluster.record.values, "images": images}))
    rotation = plan(assumed, entries)
    actions = rotation.all_actions
    if _is_requested(cluster):
        return actions
    return [replace(each, only_if=IMAGE_HAS_AES256K) for each in actions]


def _is_unused(holder: Holder, cluster: Cluster, entries: Entries) -> bool:
    """Its Secret holds a key that Ceph has yet to see in use."""
    return bool(dig(entries, holder.entity, "pending_key") == holder.stored_key(cluster))


def _chosen(cluster: Cluster, entries: Entries) -> list[Holder]:
    """Those that a rotation which begins now is for."""
    chosen = []
    for holder in holders(cluster):
        if holder.entity == MONITORS:
            if not _has_aes256k(cluster):  # older releases keep it in each monitor's folder alone
                continue
        elif holder.entity not in entries or _is_unused(holder, cluster, entries):
            continue
        is_old = type_of(holder.stored_key(cluster) or entries[holder.entity]["key"]) != AES256K
        # People copy the administrator's key to machines that may know no other type, so it changes only on request.
        is_ours_alone = holder.entity != cluster.admin.identity.user
        if _is_requested(cluster) or (is_old and is_ours_alone):
            chosen.append(holder)
    return chosen


def _fingerprint(holder: Holder, cluster: Cluster) -> str:
    return digest([cluster.admin.identity.fsid, holder.stored_key(cluster)])


def plan(cluster: Cluster, entries: Entries) -> Plan:
    rotation = cluster.record.get("rotation") or {
        "generation": cluster.spec.security.cephx.daemon.wanted_generation,
        "old": {holder.entity: _fingerprint(holder, cluster) for holder in _chosen(cluster, entries)},
    }
    concerned = [each for each in holders(cluster) if each.entity in rotation["old"]]
    due = [each for each in concerned if _fingerprint(each, cluster) == rotation["old"][each.entity]]
    is_under_way = bool(cluster.record.get("rotation"))
    has_work = bool(concerned) or is_under_way or _is_requested(cluster)
    steps = in_turn(
        ciphers.permission_for(cluster, AES256K) if _has_aes256k(cluster) else [],
        ciphers.prefer_aes256k(cluster) if _has_aes256k(cluster) else [],
        _retired_keys(cluster),
        _beginning(cluster, rotation) if has_work else [],
        _new_keys(cluster, due),
        _keyrings(cluster, due),
        [*_commits(cluster, concerned), *_ending(cluster, rotation, concerned)] if has_work else [],
    )
    foreseen = [*steps.all_actions, *_restarts(cluster, concerned)]
    if foreseen and (waiting := _gate(cluster, entries, is_under_way)):
        return replace(waiting, later=foreseen)
    return Plan(actions=steps.actions, later=foreseen[len(steps.actions) :], warnings=_warnings(cluster, concerned))


def _gate(cluster: Cluster, entries: Entries, is_under_way: bool) -> Plan | None:
    """A rotation begins only when the restarts that end it could."""
    report = cluster.report or Report()
    # An older daemon could use neither the new keys nor the new tickets.
    if waiting := rolling.PAUSED if cluster.record.get("pause") else rolling.behind(cluster, ""):
        return waiting
    if cluster.resting_host:
        return Plan(waiting_for=f"the maintenance of {cluster.resting_host} to end", paused=True)
    obstacle = ""
    if missing := sorted(set(report.monitors) - set(report.quorum)):  # one would miss the monitors' new key
        obstacle = f"{rolling.listed('mon', missing)} to be in quorum"
    elif cluster.record.get("preparing"):
        obstacle = "the disks that are being prepared"
    elif not is_under_way:
        obstacle = rolling.health_obstacle(cluster) or _last_keys_untaken(cluster, entries)
    return Plan(waiting_for=obstacle, paused=cluster.healing, watch=cluster.all_daemons) if obstacle else None


def _last_keys_untaken(cluster: Cluster, entries: Entries) -> str:
    """Ceph takes some seconds to note that a pending key was used, and until then gives no other."""
    for holder in holders(cluster) if _is_requested(cluster) else ():
        is_running = holder.deployment and is_rolled_out(holder.deployment) and holder.deployment["spec"]["replicas"]
        is_exempt = names.DO_NOT_RECONCILE in labels_of(holder.deployment or {})
        if is_running and not is_exempt and _is_unused(holder, cluster, entries):
            return f"{holder.entity} to take up the key of the last rotation"
    return ""


def _beginning(cluster: Cluster, rotation: Json) -> list[Action]:
    # From now on a release without aes256k could not read the keys.
    has_new_type = {"key_generation": 1} if _has_aes256k(cluster) else {}
    return cluster.record.remember("which keys are to be replaced", rotation=rotation, **has_new_type)


def _new_keys(cluster: Cluster, due: list[Holder]) -> list[Action]:
    return [
        NewKey("rotate", f"the key of {each.entity}", "", cluster.admin, each, pods.key_secret(cluster, each.secret))
        for each in due
    ]


def _keyrings(cluster: Cluster, due: list[Holder]) -> list[Action]:
    """The copies of the identity's keys. While a key is still due, their update is only foreseen."""
    fields = {"mon-secret": "monitor_key", "ceph-secret": "admin_key"}
    coming = {fields[each.field]: "(not yet made)" for each in due if each.secret == names.IDENTITY}
    return applies(
        identity.keyrings(replace(cluster, identity=replace(cluster.admin.identity, **coming))), cluster.existing
    )


def _commits(cluster: Cluster, concerned: list[Holder]) -> list[Action]:
    """Where no restart takes the new key up, it may be long unused, and until then the old one would work."""
    return [
        Tell(
            "retire",
            f"the old key of {each.entity}",
            "",
            cluster.admin,
            [mon("auth commit-pending", entity=each.entity)],
        )
        for each in concerned
        if not each.stage
    ]


def _stages(concerned: list[Holder]) -> list[str]:
    return [stage for stage in rolling.STAGES if any(each.stage == stage for each in concerned)]


def _ending(cluster: Cluster, rotation: Json, concerned: list[Holder]) -> list[Action]:
    """A raised round changes the pods of its stage, which then restart as for any other change."""
    rounds = cluster.record.get("key_rounds", {})
    return cluster.record.remember(
        _DONE,
        rotation=None,
        key_rounds=rounds | {stage: rounds.get(stage, 0) + 1 for stage in _stages(concerned)},
        daemon_key_generation=max(rotation["generation"], cluster.record.get("daemon_key_generation", 0)),
    )


def have_changed(performed: list[Action]) -> bool:
    return any(action.target == _DONE for action in performed)


def _restarts(cluster: Cluster, concerned: list[Holder]) -> list[Action]:
    """Only foreseen here. The daemons' own steps make them, through the gates."""
    actions: list[Action] = []
    for stage in _stages(concerned):
        if stage == "osd" and (watcher := cluster.get("Deployment", names.RECOVERY_WATCHER)):
            actions.append(Apply("update", str(Ref.of(watcher)), RESTART, watcher, watcher, shows_diff=False))
        for name, body in cluster.daemons(stage).items():
            if not cluster.is_exempt(stage, name):
                restart = Apply("restart", str(Ref.of(body)), rolling.FOR_ITS_NEW_KEY, body, body, shows_diff=False)
                actions.append(restart)
    return actions


def _retired_keys(cluster: Cluster) -> list[Action]:
    """No daemon would ever swap these. One that comes back gets a new key."""
    report = cluster.report or Report()
    actions: list[Action] = []
    for ref, secret in cluster.existing.items():
        found = re.fullmatch(r"rook-ceph-(mgr|mds)-(.+)-keyring", ref.name)
        if ref.kind == "Secret" and found and found[2] not in cluster.daemons(found[1]):
            entity = f"{found[1]}.{found[2]}"
            removal = Tell(
                "remove", f"the key of {entity}", "it has no daemon", cluster.admin, [mon("auth rm", entity=entity)]
            )
            if report.has_daemon(found[1], found[2]):  # it runs, though not from a Deployment of ours
                continue
            unused = [Target.empty(f"the key of {entity}", report.read_at)]
            actions += [Destroy.of(removal, unused), Destroy.of(Delete.of(secret), unused)]
    return actions


def _warnings(cluster: Cluster, concerned: list[Holder]) -> list[str]:
    kept = (
        [] if _has_aes256k(cluster) else ["the monitors keep their key: Ceph can rotate it from 19.2.6 and 20.2.4 on"]
    )
    return [*kept, EXPORT_AGAIN] if concerned else []


def advice(cluster: Cluster) -> list[str]:
    user, key = cluster.admin.identity.user, cluster.admin.identity.admin_key
    if not _has_aes256k(cluster) or type_of(key) == AES256K or _is_requested(cluster):
        return []
    generation = cluster.record.get("daemon_key_generation", 0) + 1
    return [
        f"the key of {user} is still of the type aes. To replace it, set security.cephx.daemon to "
        f"{{keyRotationPolicy: KeyGeneration, keyGeneration: {generation}}}"
    ]

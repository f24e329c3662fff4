"""The plan that gives new keys to the daemons, the monitors and the administrator.

An entity gets a pending key, which Ceph swaps in when it is first used. Until then the old one works, so the run can
stop anywhere. The record notes a digest of each old key first: whoever still holds that one is yet to be done.
"""

from __future__ import annotations

import re
from dataclasses import replace

from ..._core.objects import Json, Ref, digest
from ..._engine.actions import Apply, Delete
from ..._engine.converge import applies
from ..._engine.plan import Action, Plan, in_turn
from ..._engine.safety.destruction import Destroy, Target
from ..._kube.disruption import RESTART
from .. import names
from ..model import ciphers
from ..model.admin import CephCommands, mon
from ..model.cluster import Cluster
from ..model.keys import ADMIN_KEY_FIELD, AES256K, MONITOR_KEY_FIELD, NOT_YET_MADE
from ..model.report import Report
from ..pods.keyrings import identity_keyrings, key_secret
from ..record.cluster import DaemonKeyRotation, ProbedImage
from ..releases import Version
from ..restarts import changes, stages
from .entities import AuthEntries, Entity, NewKey, our_entities
from .rotation_gates import first_closed_gate
from .rotation_need import entities_to_rotate, is_requested, is_under_way, release_has_aes256k

EXPORT_AGAIN = "an export from before the rotation does not open this cluster after it; run ceph_export again"
IMAGE_HAS_AES256K = "the image holds Ceph 19.2.6, 20.2.4 or later"
_A_RELEASE_WITH_AES256K = Version(20, 2, 4)
_END_OF_ROTATION = "that the daemons have new keys"
_KEYRING_OF_MGR_OR_MDS = re.compile(r"rook-ceph-(mgr|mds)-(.+)-keyring")


def plan(cluster: Cluster, entries: AuthEntries) -> Plan:
    """Plans to begin a rotation, or to go on with the one that is under way."""
    rotation = cluster.record.rotation or _new_rotation(cluster, entries)
    entities = [entity for entity in our_entities(cluster) if entity.name in rotation.old]
    with_old_key = [entity for entity in entities if _fingerprint(cluster, entity) == rotation.old[entity.name]]

    beginning: list[Action] = []
    ending: list[Action] = []
    if entities or is_under_way(cluster) or is_requested(cluster):
        beginning = _note_the_beginning(cluster, rotation)
        ending = [*_commit_pending_keys(cluster, entities), *_note_the_end(cluster, rotation, entities)]
    steps = in_turn(
        _allow_and_prefer_aes256k(cluster),
        _remove_keys_that_have_no_daemon(cluster),
        beginning,
        _give_new_keys(cluster, with_old_key),
        _update_identity_keyrings(cluster, with_old_key),
        ending,
    )
    later = [*steps.later, *_foreseen_restarts(cluster, entities)]
    everything = [*steps.actions, *later]
    if everything and (waiting := first_closed_gate(cluster, entries)):
        return replace(waiting, later=everything)
    return Plan(actions=steps.actions, later=later, warnings=_warnings(cluster) if entities else [])


def foreseen_for_an_unknown_image(cluster: Cluster, entries: AuthEntries) -> list[Action]:
    """Returns the most that an image which is yet to be probed can bring about."""
    images = {cluster.named_image: ProbedImage(_A_RELEASE_WITH_AES256K, cluster.named_image)}
    assumed = replace(cluster, record=cluster.record.with_values(images=images))
    actions = plan(assumed, entries).all_actions
    if is_requested(cluster):
        return actions
    return [replace(action, only_if=IMAGE_HAS_AES256K) for action in actions]


def have_changed(performed: list[Action]) -> bool:
    """Whether these actions have finished a rotation, so that daemons are to restart."""
    return any(action.target == _END_OF_ROTATION for action in performed)


def _new_rotation(cluster: Cluster, entries: AuthEntries) -> DaemonKeyRotation:
    return DaemonKeyRotation(
        generation=cluster.spec.security.cephx.daemon.wanted_generation,
        old={entity.name: _fingerprint(cluster, entity) for entity in entities_to_rotate(cluster, entries)},
    )


def _fingerprint(cluster: Cluster, entity: Entity) -> str:
    return digest([cluster.admin.identity.fsid, entity.stored_key(cluster)])


def _allow_and_prefer_aes256k(cluster: Cluster) -> Plan:
    if not release_has_aes256k(cluster):
        return Plan()
    return in_turn(ciphers.permission_for(cluster, AES256K), ciphers.prefer_aes256k(cluster))


def _remove_keys_that_have_no_daemon(cluster: Cluster) -> list[Action]:
    """Removes the keys of managers and metadata servers that are gone, since no daemon would ever swap these.

    One that comes back gets a new key.
    """
    report = cluster.report or Report()
    actions: list[Action] = []
    for ref, secret in cluster.existing.items():
        match = _KEYRING_OF_MGR_OR_MDS.fullmatch(ref.name)
        if ref.kind != "Secret" or not match:
            continue
        daemon_type, daemon_id = match.groups()
        if daemon_id in cluster.daemons(daemon_type):
            continue
        if report.has_daemon(daemon_type, daemon_id):  # it runs, though not from a Deployment of ours
            continue
        actions += _remove_key(cluster, f"{daemon_type}.{daemon_id}", secret)
    return actions


def foreseen_for_leaving_daemons(cluster: Cluster, leaving: list[Entity]) -> list[Action]:
    """Returns the removals for daemons that a plan deletes. They still run, and Ceph lists them for a while after."""
    actions: list[Action] = []
    for entity in leaving:
        secret = cluster.get("Secret", entity.secret)
        if secret and _KEYRING_OF_MGR_OR_MDS.fullmatch(entity.secret):
            actions += _remove_key(cluster, entity.name, secret)
    return [replace(action, only_if="Ceph has noticed that the daemon is gone") for action in actions]


def _remove_key(cluster: Cluster, entity: str, secret: Json) -> list[Action]:
    command = mon("auth rm", entity=entity)
    removal = CephCommands("remove", f"the key of {entity}", "it has no daemon", cluster.admin, [command])
    unused = [Target.empty(f"the key of {entity}", (cluster.report or Report()).read_at)]
    return [Destroy.of(removal, unused), Destroy.of(Delete.of(secret), unused)]


def _note_the_beginning(cluster: Cluster, rotation: DaemonKeyRotation) -> list[Action]:
    what = "which keys are to be replaced"
    if release_has_aes256k(cluster):  # from now on a release without aes256k could not read the keys
        return cluster.record.remember(what, rotation=rotation, key_generation=1)
    return cluster.record.remember(what, rotation=rotation)


def _give_new_keys(cluster: Cluster, entities: list[Entity]) -> list[Action]:
    return [
        NewKey("rotate", f"the key of {entity.name}", "", cluster.admin, entity, key_secret(cluster, entity.secret))
        for entity in entities
    ]


def _update_identity_keyrings(cluster: Cluster, with_old_key: list[Entity]) -> list[Action]:
    """Updates the copies of the identity's keys. While such a key is yet to be replaced, this is only foreseen."""
    fields_to_change = {entity.secret_field for entity in with_old_key if entity.secret == names.IDENTITY}
    identity = cluster.admin.identity
    if MONITOR_KEY_FIELD in fields_to_change:
        identity = replace(identity, monitor_key=NOT_YET_MADE)
    if ADMIN_KEY_FIELD in fields_to_change:
        identity = replace(identity, admin_key=NOT_YET_MADE)
    return applies(identity_keyrings(replace(cluster, identity=identity)), cluster.existing)


def _commit_pending_keys(cluster: Cluster, entities: list[Entity]) -> list[Action]:
    """Swaps in the new keys that no restart takes up. Else the old ones would work until the new ones are used."""
    actions: list[Action] = []
    for entity in entities:
        if entity.restarts_with is None:
            command = mon("auth commit-pending", entity=entity.name)
            actions.append(CephCommands("retire", f"the old key of {entity.name}", "", cluster.admin, [command]))
    return actions


def _note_the_end(cluster: Cluster, rotation: DaemonKeyRotation, entities: list[Entity]) -> list[Action]:
    """Ends the rotation. A raised round changes the pods of its type, which then restart as for any other change."""
    key_rounds = dict(cluster.record.key_rounds)
    for daemon_type in _types_to_restart(entities):
        key_rounds[daemon_type] = key_rounds.get(daemon_type, 0) + 1
    generation = max(rotation.generation, cluster.record.daemon_key_generation)
    return cluster.record.remember(
        _END_OF_ROTATION, rotation=None, key_rounds=key_rounds, daemon_key_generation=generation
    )


def _types_to_restart(entities: list[Entity]) -> list[str]:
    """Returns the types of daemon that must restart for these entities' new keys, in the order of an upgrade."""
    daemon_types = {entity.restarts_with for entity in entities}
    return [daemon_type for daemon_type in stages.STAGES if daemon_type in daemon_types]


def _foreseen_restarts(cluster: Cluster, entities: list[Entity]) -> list[Action]:
    """Returns the restarts for the plan to show. The daemons' own steps make them, through their gates."""
    actions = []
    for daemon_type in _types_to_restart(entities):
        if daemon_type == "osd" and (watcher := cluster.get("Deployment", names.RECOVERY_WATCHER)):
            actions.append(_foreseen_change("update", watcher, RESTART))
        for name, deployment in cluster.daemons(daemon_type).items():
            if not cluster.keeps_its_pod(daemon_type, name):
                actions.append(_foreseen_change("restart", deployment, changes.FOR_ITS_NEW_KEY))
    return actions


def _foreseen_change(verb: str, deployment: Json, reason: str) -> Action:
    return Apply(verb, str(Ref.of(deployment)), reason, wanted=deployment, live=deployment, shows_diff=False)


def _warnings(cluster: Cluster) -> list[str]:
    if release_has_aes256k(cluster):
        return [EXPORT_AGAIN]
    return ["the monitors keep their key: Ceph can rotate it from 19.2.6 and 20.2.4 on", EXPORT_AGAIN]

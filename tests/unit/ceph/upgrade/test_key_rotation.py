"""Rotating the daemons' and the CSI drivers' keys, and withdrawing a type of key."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from plugins.module_utils._ceph.csi import users
from plugins.module_utils._ceph.mgr import objects as mgr_objects
from plugins.module_utils._ceph.model.keys import Identity, keyring, new_key, type_of
from plugins.module_utils._ceph.model.report import Check
from plugins.module_utils._ceph.osd import deployments
from plugins.module_utils._ceph.pods.keyrings import key_secret
from plugins.module_utils._ceph.releases import Version
from plugins.module_utils._ceph.upgrade import daemon_keys, key_rotation, rotation_need
from plugins.module_utils._ceph.upgrade.entities import Entity
from plugins.module_utils._ceph.upgrade.key_rotation import KeyState, KeyStep
from plugins.module_utils._core.errors import InvalidInput, Refusal
from plugins.module_utils._core.objects import encoded, merged
from plugins.module_utils._engine.plan import Outcome
from tests.unit.ceph.world import (
    NODES,
    REF,
    decide,
    edited,
    remembering,
    reporting,
    running,
    seat,
    sessions,
    with_objects,
)

TENTACLE = Version(20, 2, 4)
OLD_KEY, NEW_KEY = new_key(Version(18, 2, 7)), new_key(TENTACLE)
DAEMONS = ["mgr.a", *(f"osd.{each}" for each in range(6))]


def with_secret(cluster, name, **data):
    return with_objects(cluster, [key_secret(cluster, name, data=encoded(data))])


def with_identity(cluster, key):
    identity = Identity("fsid", key, "client.admin", key)
    return replace(cluster, identity=identity, admin=replace(cluster.admin, identity=identity))


def on_reef():
    cluster = with_identity(running(), OLD_KEY)
    cluster = with_secret(cluster, "rook-ceph-mon", **{"mon-secret": OLD_KEY, "ceph-secret": OLD_KEY})
    return with_secret(cluster, "rook-ceph-mgr-a-keyring", keyring=keyring("mgr.a", OLD_KEY))


def on_tentacle():
    cluster = remembering(on_reef(), images={"old": {"version": TENTACLE, "pinned": "old"}})
    label = {"metadata": {"labels": {"ceph-version": "20.2.4-0"}}}
    ciphers = {
        "auth_allowed_ciphers": [{"name": "aes"}, {"name": "aes256k"}],
        **{name: {"name": "aes256k"} for name in ("auth_preferred_cipher", "auth_service_cipher")},
    }
    return reporting(
        with_objects(cluster, [merged(body, label) for body in cluster.all_daemons]), versions={}, monitor_map=ciphers
    )


def asking(cluster, part="daemon", generation=2, **more):
    settings = {"keyRotationPolicy": "KeyGeneration", "keyGeneration": generation, **more}
    return edited(cluster, security={"cephx": {part: settings}})


def keys(cluster, **state):
    entries = {entity: {"key": OLD_KEY} for entity in [*DAEMONS, "client.admin"]}
    return decide(KeyStep(), KeyState, cluster, **{"entries": entries, **state})


def rotated(plan):
    return [each.target.removeprefix("the key of ") for each in [*plan.actions, *plan.later] if each.verb == "rotate"]


def test_a_keys_type_is_read_from_it():
    assert (type_of(OLD_KEY), type_of(NEW_KEY)) == ("aes", "aes256k")


def test_a_request_rotates_every_key_and_the_plan_has_every_restart():
    plan = keys(asking(on_tentacle()))
    assert [each.target for each in plan.actions] == ["which keys are to be replaced"]
    assert rotated(plan) == ["mon.", *DAEMONS, "client.admin"]
    assert len([each for each in plan.later if each.verb == "restart"]) == 3 + 1 + 6


def test_reef_rotates_all_but_the_monitors_key_and_says_so():
    plan = keys(asking(on_reef()))
    assert rotated(plan) == [*DAEMONS, "client.admin"]
    assert "the monitors keep their key" in plan.warnings[0]
    assert "key_generation" not in plan.actions[0].changes


def test_an_upgrade_leaves_the_administrators_key_and_gives_the_line_for_it():
    plan = keys(on_tentacle())
    assert rotated(plan) == ["mon.", *DAEMONS]
    assert "keyGeneration: 1" in plan.warnings[-1]


@pytest.mark.parametrize("done", [2, 3])
def test_a_generation_that_has_been_reached_rotates_nothing(done):
    plan = keys(remembering(asking(on_reef()), daemon_key_generation=done))
    assert (plan.is_done, list(plan.later)) == (True, [])


def test_a_rotation_resumes_with_whoever_still_holds_the_old_key():
    cluster = asking(on_reef())
    cluster = remembering(cluster, **keys(cluster).actions[0].changes)
    cluster = with_secret(cluster, "rook-ceph-mgr-a-keyring", keyring=keyring("mgr.a", NEW_KEY))
    cluster = with_secret(cluster, deployments.keyring_name("uuid-0"), keyring=keyring("osd.0", NEW_KEY))
    assert rotated(keys(cluster)) == [*DAEMONS[2:], "client.admin"]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda cluster: reporting(cluster, quorum=("a", "b")), "mon.c to be in quorum"),
        (lambda cluster: reporting(cluster, checks=(Check("OSD_FULL", True, "full"),)), "OSD_FULL"),
        (lambda cluster: remembering(cluster, maintenance="n1"), "the maintenance of n1"),
        (lambda cluster: remembering(cluster, pause={"after": "mon", "osds": 0}), "paused upgrade"),
        (lambda cluster: remembering(cluster, preparing=True), "being prepared"),
    ],
)
def test_a_rotation_waits_at_the_gates(change, expected):
    plan = keys(change(asking(on_reef())))
    assert list(plan.actions) == []
    assert expected in plan.waiting_for


def test_a_rotation_waits_until_the_keys_of_the_last_one_are_in_use():
    plan = keys(asking(on_reef()), entries={"mgr.a": {"key": NEW_KEY, "pending_key": OLD_KEY}})
    assert (list(plan.actions), plan.waiting_for) == ([], "mgr.a to take up the key of the last rotation")


def test_a_health_error_does_not_stop_a_rotation_that_is_under_way():
    cluster = asking(on_reef())
    cluster = remembering(cluster, **keys(cluster).actions[0].changes)
    assert keys(reporting(cluster, checks=(Check("OSD_FULL", True, "full"),))).actions[0].verb == "rotate"


@pytest.mark.parametrize(
    ("waits_in", "steps_run"),
    [
        (None, ["MonitorStep", "ManagerStep", "OsdStep", "MetadataServerStep", "GatewayStep", "KeyRotation"]),
        ("ManagerStep", ["MonitorStep", "ManagerStep"]),
    ],
)
def test_the_daemons_steps_follow_a_rotation_until_one_of_them_must_wait(monkeypatch, waits_in, steps_run):
    ending = [action for action in keys(asking(on_reef())).later if daemon_keys.have_changed([action])]
    started = []

    def loop(step, _context):
        started.append(type(step).__name__)
        outcome = Outcome(REF, actions=list(ending), waiting_for="a daemon" if started[-1] == waits_in else "")
        return SimpleNamespace(run=lambda _resources: [outcome])

    monkeypatch.setattr(key_rotation, "Loop", loop)
    monkeypatch.setattr(key_rotation, "module_result", lambda outcomes, _context: outcomes)
    monkeypatch.setattr(key_rotation.KeyRotation, "resources", lambda _self, _context: ["the cluster"])
    (outcome,) = key_rotation.KeyRotation().run(SimpleNamespace(check_mode=False, say=lambda _line: None))
    assert started == ["KeyRotation", *steps_run]
    assert len(outcome.actions) == len(started)
    assert outcome.waiting_for == ("a daemon" if waits_in else "")


def test_only_the_stages_that_got_new_keys_restart():
    cluster = remembering(running(), key_rounds={"mgr": 1})
    assert mgr_objects.deployment(cluster, "a") != mgr_objects.deployment(running(), "a")
    assert deployments.deployment(cluster, seat(0)) == deployments.deployment(running(), seat(0))
    assert not rotation_need.is_due(cluster)


def with_csi(cluster, user="csi-rbd-node"):
    cluster = with_identity(cluster, NEW_KEY)
    return with_secret(cluster, "rook-csi-rbd-node", userID=user, userKey=OLD_KEY)


@pytest.mark.parametrize(
    ("settings", "entity", "key_type"),
    [
        ({"generation": 4}, "client.csi-rbd-node.4", "aes"),
        ({"generation": 0, "keyType": "aes256k"}, "client.csi-rbd-node.1", "aes256k"),
    ],
)
def test_csi_gets_a_new_user_whose_key_keeps_its_type_unless_asked(settings, entity, key_type):
    (action,) = keys(asking(with_csi(on_tentacle()), "csi", **settings)).actions
    assert (action.command["arguments"]["entity"], action.command["arguments"]["key_type"]) == (entity, key_type)


@pytest.mark.parametrize(("cephx", "key_type"), [({}, "aes"), ({"allowedCiphers": ["aes256k"]}, "aes256k")])
def test_new_csi_keys_have_the_type_that_every_kernel_knows_unless_it_is_ruled_out(cephx, key_type):
    actions = users.create_missing(edited(on_tentacle(), security={"cephx": cephx}), "rbd")
    assert [action.command["arguments"]["key_type"] for action in actions[-2:]] == [key_type] * 2


@pytest.mark.parametrize(("kernel", "rotations"), [("7.0.2", 1), ("6.12.1", 0)])
def test_another_type_of_csi_key_needs_no_policy_unless_a_kernel_could_not_use_it(kernel, rotations):
    cluster = edited(with_csi(on_tentacle()), security={"cephx": {"csi": {"keyType": "aes256k"}}})
    plan = keys(replace(cluster, nodes={name: replace(node, kernel=kernel) for name, node in cluster.nodes.items()}))
    assert [action.verb for action in plan.actions] == ["rotate"] * rotations
    assert sum(f"the kernel {kernel} of n0 cannot use" in warning for warning in plan.warnings) == 1 - rotations


def test_new_csi_keys_start_at_the_generation_of_the_spec():
    actions = users.create_missing(asking(running(), "csi", 5), "rbd")
    assert [each.command["arguments"]["entity"] for each in actions] == [
        "client.csi-rbd-node.5",
        "client.csi-rbd-provisioner.5",
    ]


@pytest.mark.parametrize(
    ("keep", "clients", "removed"),
    [(0, {}, [".2", ""]), (1, {}, [""]), (0, {"client.csi-rbd-node": 1}, [".2"]), (0, None, [])],
)
def test_an_earlier_csi_key_is_removed_only_when_it_is_known_to_be_unused(keep, clients, removed):
    cluster = asking(with_csi(on_tentacle(), "csi-rbd-node.10"), "csi", 10, keepPriorKeyCountMax=keep)
    all_keys = {f"client.csi-rbd-node{suffix}": OLD_KEY for suffix in ("", ".2", ".10", "-of-a-user")}
    plan = keys(cluster, all_keys=all_keys, sessions=sessions(clients))
    assert [each.target for each in plan.actions] == [f"the key of client.csi-rbd-node{each}" for each in removed]


@pytest.mark.parametrize(
    ("all_keys", "codes", "is_withdrawn"),
    [
        ({"client.admin": NEW_KEY, "client.bootstrap-rgw": OLD_KEY}, [], True),
        ({"client.admin": NEW_KEY, "client.backup": OLD_KEY}, [], False),
        ({"client.admin": NEW_KEY}, ["AUTH_INSECURE_ROTATING_SERVICE_KEY_TYPE"], False),
        ({}, [], False),
    ],
)
def test_a_key_type_is_withdrawn_only_if_that_locks_no_one_out(all_keys, codes, is_withdrawn):
    cluster = edited(with_csi(on_tentacle()), security={"cephx": {"allowedCiphers": ["aes256k"]}})
    plan = keys(reporting(cluster, muted=frozenset(codes)), all_keys=all_keys)
    assert (bool(plan.actions), bool(plan.warnings)) == (is_withdrawn, not is_withdrawn)


@pytest.mark.parametrize(
    "cephx", [{"allowedCiphers": ["aes"]}, {"allowedCiphers": ["aes256k"], "csi": {"keyType": "aes"}}]
)
def test_ciphers_that_contradict_the_keys_are_refused(cephx):
    with pytest.raises(InvalidInput, match="add that type"):
        edited(running(), security={"cephx": cephx})


def test_an_earlier_csi_key_stays_while_a_client_may_be_cut_off():
    cluster = asking(with_csi(on_tentacle(), "csi-rbd-node.2"), "csi", 2)
    state = {"all_keys": {"client.csi-rbd-node": OLD_KEY}, "sessions": sessions({})}
    node_away = keys(replace(cluster, nodes={**NODES, "n5": replace(NODES["n5"], ready=False)}), **state)
    assert not node_away.actions
    assert "n5 is not ready" in node_away.warnings[0]
    after_election = keys(reporting(cluster, quorum_seconds=5), **state)
    assert not after_election.actions
    assert "reconnect" in after_election.waiting_for


def test_key_types_that_the_release_lacks_are_named():
    cluster = edited(on_reef(), security={"cephx": {"allowedCiphers": ["aes256k"], "csi": {"keyType": "aes256k"}}})
    assert [each.split()[0] for each in keys(cluster).warnings] == [
        "security.cephx.allowedCiphers",
        "security.cephx.csi.keyType",
    ]


def test_a_rotation_says_that_exports_go_stale_and_stale_keys_replace_no_keyring():
    assert daemon_keys.EXPORT_AGAIN in keys(asking(on_reef())).warnings
    mounted = keyring("mon.", NEW_KEY) + keyring("client.admin", NEW_KEY)
    restored = with_secret(on_reef(), "rook-ceph-mons-keyring", keyring=mounted)
    with pytest.raises(Refusal, match="older than the last rotation"):
        keys(restored)
    assert keys(remembering(restored, rotation={"generation": 2, "old": {}})).actions


def test_an_empty_data_path_is_the_default_for_the_guard_too():
    assert keys(edited(on_reef(), dataDirHostPath="")).is_done


@pytest.mark.parametrize(("generation", "is_foreseen"), [(2, True), (0, False)])
def test_the_plan_of_a_rotation_names_the_key_of_a_manager_that_leaves(generation, is_foreseen):
    cluster = with_secret(on_reef(), "rook-ceph-mgr-b-keyring", keyring=keyring("mgr.b", OLD_KEY))
    cluster = reporting(cluster, managers=replace(cluster.report.managers, processes={"a": 1, "b": 2}))
    leaving = [Entity("mgr.b", "rook-ceph-mgr-b-keyring")]
    plan = keys(asking(cluster, generation=generation), leaving=leaving)
    conditional = [f"{each.verb} {each.target}" for each in plan.all_actions if each.only_if]
    removals = ["remove the key of mgr.b", f"delete Secret {REF.namespace}/rook-ceph-mgr-b-keyring"]
    assert conditional == (removals if is_foreseen else [])
    assert "mgr.b" not in rotated(plan)

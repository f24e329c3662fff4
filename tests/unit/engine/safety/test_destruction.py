"""Whatever destroys data goes through one action, which has to show its evidence."""

import time
from types import SimpleNamespace

import pytest

from plugins.module_utils._ceph.model.admin import Admin, CephCommands, mgr, mon, tool
from plugins.module_utils._ceph.model.destructive import name_if_destructive
from plugins.module_utils._ceph.model.keys import PLACEHOLDER_IDENTITY
from plugins.module_utils._core.errors import NotNow, Refusal
from plugins.module_utils._engine.actions import Delete
from plugins.module_utils._engine.safety.consent import Consent
from plugins.module_utils._engine.safety.destruction import FRESH_SECONDS, Destroy, Target
from tests.lab.layout import CHECKOUT
from tests.unit.support.small_cluster import SmallCluster, manifest

CLAIM = manifest("v1", "PersistentVolumeClaim", "data")
KEY = manifest("v1", "Secret", "key", metadata={"labels": {"daytwo.io/part": "keys"}})
GIVEN, WITHHELD = (Consent("confirm_delete", "Kind/ns/a", is_given) for is_given in (True, False))
DESTRUCTIVE = [
    mon("osd pool rm", pool="p"),
    mon("osd pool delete", pool="p"),
    mon("fs rm", fs_name="f"),
    mon("fs reset", fs_name="f"),
    mon("auth rm", entity="client.a"),
    mon("osd purge-new", id=1),
    mgr("osd purge", id=1),
    mgr("osd destroy", id=1),
    mgr("fs subvolume rm", sub_name="a"),
    mgr("nfs cluster rm", cluster_id="a"),
    tool("radosgw-admin", "user", "rm", "--uid=a"),
    tool("radosgw-admin", "zone", "delete", "--rgw-zone=a"),
    tool("radosgw-admin", "bucket", "sync", "--purge-objects"),
    tool("rbd", "namespace", "remove", "--pool=p"),
]


def deleting(body):
    cluster = SmallCluster(body)
    return cluster, SimpleNamespace(client=cluster), Delete.of(cluster.find(body["kind"], body["metadata"]["name"]))


@pytest.mark.parametrize("body", [CLAIM, KEY, manifest("v1", "Namespace", "ns", namespace="")])
def test_a_claim_or_key_is_deleted_no_other_way(body):
    cluster, context, deletion = deleting(body)
    for attempt in (lambda: deletion.vet(context, None), lambda: deletion.perform(context)):
        with pytest.raises(Refusal, match="came with no evidence"):
            attempt()
    assert cluster.writes == []
    Destroy.of_object(deletion.live, GIVEN).perform(context)
    assert cluster.objects == {}
    with pytest.raises(Refusal, match="came with no evidence"):  # it has shut again
        deletion.perform(context)


@pytest.mark.parametrize("command", DESTRUCTIVE, ids=name_if_destructive)
def test_a_destructive_command_reaches_ceph_no_other_way(command):
    admin, context = Admin(PLACEHOLDER_IDENTITY, "", ()), SimpleNamespace(client=SmallCluster())
    order = CephCommands("delete", "it", "", admin, [mon("status"), command])
    for attempt in (
        lambda: order.vet(context, None),
        lambda: order.perform(context),
        lambda: admin.ask(None, [command]),
    ):
        with pytest.raises(Refusal, match="came with no evidence"):
            attempt()
    with pytest.raises(NotNow, match="no monitor is in quorum"):  # so it got as far as sending
        Destroy.of(order, [Target("it")], GIVEN).perform(context)


def test_a_name_that_a_user_chose_makes_no_command_destructive():
    for command in (
        mon("osd pool create", pool="rm"),
        mon("config rm", name="a"),
        tool("radosgw-admin", "user", "create", "--uid=purge", "--display-name=delete me"),
    ):
        assert name_if_destructive(command) == ""


@pytest.mark.parametrize(
    "targets",
    [
        [],
        [Target("a")],
        [Target.unread("a")],
        [Target.empty("a", time.monotonic()), Target("b", "b holds data")],
        [Target.as_good_as("its metadata", [])],
        [Target.as_good_as("its metadata", [Target.unread("a")])],
    ],
)
@pytest.mark.parametrize("consent", [None, WITHHELD])
def test_missing_evidence_means_no(targets, consent):
    cluster, context, deletion = deleting(CLAIM)
    with pytest.raises(Refusal):
        Destroy.of(deletion, targets, consent)
    with pytest.raises(Refusal):
        Destroy("delete", "it", "", deletion, tuple(targets), consent).perform(context)
    assert cluster.writes == []


def test_old_evidence_is_read_again():
    cluster, context, deletion = deleting(CLAIM)
    with pytest.raises(NotNow, match="a fresh look at a"):
        Destroy.of(deletion, [Target.empty("a", time.monotonic() - FRESH_SECONDS - 1)], WITHHELD).perform(context)
    assert cluster.writes == []
    Destroy.of(deletion, [Target.empty("a", time.monotonic())], WITHHELD).perform(context)
    assert cluster.objects == {}


def test_nothing_else_allows_destruction_or_goes_round_the_guard():
    def files_with(*words):
        return {path.name for path, text in sources.items() if any(word in text for word in words)}

    sources = {path: path.read_text() for path in CHECKOUT.glob("plugins/**/*.py")}
    assert files_with("destruction_allowed()", "_is_allowed.set") == {"destruction_guard.py", "destruction.py"}
    # Ops Manager's API has a DELETE of its own, for its settings.
    assert {path.relative_to(CHECKOUT).parts[2] for path, text in sources.items() if '"DELETE"' in text} == {
        "_kube",
        "_opsmanager",
    }
    # Any other way to run a command in one of Ceph's pods would need a lock of its own.
    in_ceph = {path.name for path, text in sources.items() if "_ceph" in path.parts and "run_in_pod(" in text}
    assert in_ceph == {"admin.py", "surveys.py", "pod_reports.py", "encrypted_claims.py", "calls.py"}

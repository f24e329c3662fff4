"""What a saved plan covers."""

import pytest

from plugins.module_utils._core.objects import Ref
from plugins.module_utils._engine.actions import Apply, Create, Delete, Foreseen
from plugins.module_utils._engine.probes import probe_job
from plugins.module_utils._engine.review.binding import Binding
from plugins.module_utils._engine.review.effects import Effect, effect_of
from plugins.module_utils._engine.review.entries import Entry
from plugins.module_utils._engine.review.fields import Field
from plugins.module_utils._engine.review.resource_plan import ResourcePlan
from tests.unit.support.small_cluster import manifest

CEPH, OTHER = Ref("CephCluster", "a", "c"), Ref("CephCluster", "b", "c")
OSD = "Deployment a/osd-0"
IMAGE = Field(("image",), "18", "19")
PROBE = probe_job("a", "look", {"metadata": {"labels": {}}})


def entry(verb, target=OSD, reason="", fields=None, edited=""):
    return Entry(effect_of(Foreseen(verb, target, reason)), verb, target, reason, False, fields, "", edited)


def is_covered(planned, actual, *, unverified=(), has_begun=True, resource=CEPH):
    binding = Binding([ResourcePlan(CEPH, planned, list(unverified))], "2026-02-01T00:00:00Z")
    return not binding.why_not_shown(resource, actual, has_begun)


@pytest.mark.parametrize(
    ("action", "effect"),
    [
        (Create.of(PROBE), Effect.BOOKKEEPING),
        (Delete.of(PROBE), Effect.BOOKKEEPING),
        (Create("wipe", "sdb on node-1", "", PROBE), Effect.DESTROYED),
        (Create("format", "sdb on node-1", "", PROBE), Effect.CREATED),
        (Delete.of(manifest("batch/v1", "Job", "a-users")), Effect.DESTROYED),
        (Apply("update", OSD, "2 of its 3 pods stop", {}), Effect.RESTARTED),
        (Foreseen("remove", f"the agent from {OSD}", "its pods restart"), Effect.RESTARTED),
        (Foreseen("remove", "mon.a", ""), Effect.DESTROYED),
    ],
)
def test_effects(action, effect):
    assert effect_of(action) is effect


def test_a_restart_covers_an_update_but_not_the_other_way_round_and_neither_a_deletion():
    assert is_covered([entry("restart", fields=(IMAGE,))], entry("update", fields=(IMAGE,)))
    assert not is_covered([entry("update")], entry("restart"))
    assert not is_covered([entry("update")], entry("update", reason="its pods restart"))
    assert not is_covered([entry("restart")], entry("delete"))
    assert not is_covered([entry("create")], entry("delete"))


def test_what_is_named_in_words_is_covered_for_its_own_resource_only():
    assert is_covered([entry("purge", "osd.1")], entry("purge", "osd.1"))
    assert not is_covered([entry("purge", "osd.1")], entry("purge", "osd.1"), resource=OTHER)
    assert not is_covered([entry("drain", "osd.1")], entry("purge", "osd.1"))


@pytest.mark.parametrize("verb", ["restart", "stop", "delete", "wipe", "purge", "rotate", "drain", "repair", "adopt"])
def test_an_unverified_plan_still_covers_nothing_dangerous_that_it_does_not_name(verb):
    assert not is_covered([], entry(verb), unverified=["the disks"])


@pytest.mark.parametrize("verb", ["create", "format", "update", "set"])
def test_an_unverified_plan_covers_what_is_harmless_once_its_run_has_begun(verb):
    assert is_covered([], entry(verb), unverified=["the disks"])
    assert not is_covered([], entry(verb), unverified=["the disks"], has_begun=False)
    assert not is_covered([], entry(verb))


def test_somebodys_edit_is_never_undone_under_cover_of_another_change():
    repair = entry("restart", reason="someone changed spec.replicas", fields=(Field(("replicas",), 0, 1),))
    assert not is_covered([entry("restart", fields=(IMAGE,))], repair, unverified=["the version"])
    assert not is_covered([entry("create")], repair)
    assert not is_covered([entry("restart")], repair)


@pytest.mark.parametrize(("edited", "expected"), [("2026-01-31T00:00:00Z", True), ("2026-02-02T00:00:00Z", False)])
def test_an_object_that_was_edited_since_the_plan_is_held_to_its_fields(edited, expected):
    actual = entry("restart", fields=(Field(("image",), "hotfix", "19"),), edited=edited)
    assert is_covered([entry("restart", fields=(IMAGE,))], actual, unverified=["the version"]) is expected


def test_a_creation_covers_an_adjustment_but_no_restart_and_no_other_manifest():
    assert is_covered([entry("create")], entry("update"))
    assert not is_covered([entry("create")], entry("restart"))
    assert not is_covered([entry("create", str(CEPH))], entry("update", str(CEPH)), unverified=["the disks"])

"""Asking an image for its version, and pulling it to the nodes before any daemon restarts."""

from plugins.module_utils._ceph.upgrade.version import VersionState, VersionStep
from plugins.module_utils._core.objects import Ref
from plugins.module_utils._engine.probes import Phase, Probe
from tests.unit.ceph.world import after, decide, edited, running, targets

OUTPUT = "ceph version 19.2.3 (abc) squid (stable)"


def plan_for(cluster, **observed):
    return decide(VersionStep(), VersionState, cluster, nodes_with_pods=frozenset({"n0"}), **observed)


def with_another_image():
    return edited(running(), cephVersion={"image": "another"})


def plan_after_probe(output):
    (start,) = plan_for(with_another_image()).actions
    return plan_for(with_another_image(), probe=Probe(start.wanted, Phase.SUCCEEDED, output, "docker://another@sha:1"))


def plan_after_pull(phase, output=""):
    probed = after(with_another_image(), plan_after_probe(OUTPUT).actions)
    (start,) = plan_for(probed).actions
    assert targets([start]) == ["create Job ns/rook-ceph-pull-n0"]
    return plan_for(probed, pulls={Ref.of(start.wanted): Probe(start.wanted, phase, output)})


def test_the_probe_pins_the_image_and_forgets_those_that_no_daemon_runs():
    images = plan_after_probe(OUTPUT).actions[0].changes["images"]
    assert images.keys() == {"old", "another"}
    assert images["another"] == {"version": [19, 2, 3], "pinned": "another@sha:1", "pulled": False}


def test_an_image_without_ceph_is_refused():
    assert plan_after_probe("hello").actions[-1].reason.startswith("another is not a Ceph image")


def test_an_image_counts_as_pulled_once_every_node_has_found_the_same_version():
    assert plan_after_pull(Phase.RUNNING).waiting_for == "1 nodes to pull the image"
    assert plan_after_pull(Phase.SUCCEEDED, OUTPUT).actions[0].changes["images"]["another"]["pulled"]
    assert "did not find the same Ceph" in plan_after_pull(Phase.SUCCEEDED, "ceph version 19.2.4").actions[-1].reason

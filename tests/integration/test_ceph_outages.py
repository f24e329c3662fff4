"""One cluster through outages, under a writer whose acknowledged writes are all read back. The tests run in order."""

import re
import time

import pytest

from tests.integration import ceph_support as support
from tests.integration.ceph_support import NAMESPACE, ceph
from tests.integration.plan_check import play
from tests.integration.support import eventually, get, names, ok, refusal
from tests.integration.writers import POOL, LastingWriter
from tests.lab import network, nodes
from tests.lab.layout import NODES
from tests.lab.playbooks import command, start

pytestmark = pytest.mark.long
CLUSTER = f"CephCluster/{NAMESPACE}/rook-ceph"
MONITOR_TIMEOUT = 20
# Three missed liveness probes, half a minute apart, used to end a daemon.
STARVATION_SECONDS = 125


@pytest.fixture(scope="module")
def manifest():
    cluster = support.small_cluster()
    cluster["spec"]["network"] = {"provider": "host"}
    cluster["spec"]["healthCheck"] = {"daemonHealth": {"mon": {"timeout": f"{MONITOR_TIMEOUT}s"}}}
    cluster["spec"]["cephConfig"]["osd"] = {"osd_mclock_profile": "high_recovery_ops"}
    return cluster


@pytest.fixture(scope="module")
def writer(manifest):
    ok(play("apply", manifests=[manifest, POOL]))
    return LastingWriter(NODES["node-4"])


@pytest.fixture(autouse=True)
def nothing_is_lost(writer):
    yield
    writer.wait_for_more()
    assert writer.damaged() == []
    print(f"{len(writer.acknowledged())} acknowledged writes were read back")


def heal(**variables):
    return play("ceph_heal", target_namespace=NAMESPACE, **variables)


def status(manifest):
    (cluster,) = ok(play("status", manifests=[manifest])).stats["daytwo_status"]
    return cluster


def changes(run):
    return [action for action in run.actions if not action.startswith("store")]


def containers():
    statuses = [pod["status"]["containerStatuses"][0] for pod in support.pods("ceph_daemon_type")]
    return {each["containerID"] for each in statuses}


def is_ready(pod):
    return any(each["type"] == "Ready" and each["status"] == "True" for each in pod["status"]["conditions"])


def monitor_map():
    return sorted(each["name"] for each in ceph("mon", "dump")["mons"])


def upgraded(daemon_type):
    deployments = get(NAMESPACE, "deployments", "-l", f"ceph_daemon_type={daemon_type}")["items"]
    return [each for each in deployments if each["metadata"]["labels"]["ceph-version"].startswith("20.")]


def power_off_all():
    for node in NODES.values():
        nodes.power_off(node)


def power_on_all():
    for node in NODES.values():
        nodes.power_on(node)
    nodes.wait_until_ready(NODES.values())


def test_starved_daemons_are_neither_killed_nor_given_up(manifest):
    before, began = containers(), time.monotonic()
    with nodes.starved(NODES.values(), b"--setuser=ceph") as count:
        assert count == len(before) == 7
        # Three probes must fail, and a starved one takes most of a minute even to be killed.
        eventually(lambda: not any(map(is_ready, support.pods("app=rook-ceph-mon"))), 300)
        seen = status(manifest)
        assert not seen["ready"]
        assert "a monitor to say that it is in quorum" in seen["summary"]
        healed = heal(wait_timeout=5)
        assert "a monitor to say that it is in quorum" in refusal(healed, writes_nothing=False)
        assert changes(healed) == []
        restore = play(
            "ceph_restore_quorum", target_namespace=NAMESPACE, surviving_monitor="a", confirm_restore=CLUSTER
        )
        assert "enough of them are running for a quorum" in refusal(restore)
        time.sleep(max(STARVATION_SECONDS - (time.monotonic() - began), 0))
    eventually(lambda: status(manifest)["ready"], 120)
    events = get(NAMESPACE, "events")["items"]
    assert [each for each in events if "Liveness probe" in each.get("message", "")]
    assert containers() == before
    assert changes(ok(heal())) == []


def test_a_monitor_that_is_cut_off_is_replaced_after_its_time_and_stays_out(writer):
    def is_unreachable():
        return any(each["key"].endswith("unreachable") for each in get("", "node/node-3")["spec"].get("taints", ()))

    with network.cut_off(NODES["node-3"]):
        cut_at = time.monotonic()
        eventually(is_unreachable, 120)
        early = ok(heal())
        assert early.says(f"mon.c, whose node is not ready; it is replaced after {MONITOR_TIMEOUT} s")
        assert changes(early) == []
        writer.wait_for_more()
        eventually(lambda: "retire mon.c" in ok(play("ceph_heal", "--check", target_namespace=NAMESPACE)).output)
        late = ok(heal())
        claimed = int(re.search(r"retire mon.c \(out of quorum for (\d+) s\)", late.output)[1])
        assert MONITOR_TIMEOUT <= claimed <= time.monotonic() - cut_at
        assert late.says("3/3 monitors in quorum; 2/3 OSDs up")
        assert not [action for action in late.actions if "osd." in action]
    nodes.wait_until_ready([NODES["node-3"]])
    eventually(lambda: ceph("osd", "stat")["num_up_osds"] == 3, 120)
    eventually(lambda: not support.pods("mon=c"))
    assert changes(ok(heal())) == []
    assert monitor_map() == sorted(ceph("quorum_status")["quorum_names"]) == ["a", "b", "d"]


def test_all_nodes_go_off_and_come_back(manifest):
    monitors = monitor_map()
    power_off_all()
    try:
        seen = status(manifest)
    finally:
        power_on_all()
    assert not seen["ready"]
    assert seen["summary"].startswith("waiting for")
    applied = ok(play("apply", manifests=[manifest, POOL]))
    assert changes(applied) == []
    assert ceph("osd", "stat")["num_up_osds"] == 3
    eventually(lambda: "3/3 mons, mgr a, 3/3 OSDs up" in status(manifest)["summary"])
    assert monitor_map() == monitors


def test_a_power_cut_in_the_middle_of_an_upgrade(manifest):
    manifest["spec"]["cephVersion"]["image"] = "quay.io/ceph/ceph:v20.2.4"
    first = start(command("ceph_upgrade", manifests=[manifest])).read_until("restart Deployment .*-mon-")
    first.kill(True)
    power_off_all()
    power_on_all()
    assert len(upgraded("mon")) == 1

    second = start(command("ceph_upgrade", manifests=[manifest])).read_until("restart Deployment .*-osd-")
    (restarting,) = upgraded("osd")
    node = NODES[restarting["spec"]["template"]["spec"]["nodeSelector"]["kubernetes.io/hostname"]]
    nodes.power_off(node)
    time.sleep(25)
    gone_ahead = len(upgraded("osd")) - 1
    nodes.power_on(node)
    ok(second.finish())
    assert gone_ahead == 0
    said = re.findall(r"Deployment \S+/(\S+-(?:mon|mgr|osd)-\w+)", "\n".join([*first.actions, *second.actions]))
    assert sorted(set(said)) == names(NAMESPACE, "deployments", "-l", "ceph_daemon_type")
    assert [version.split()[2][:3] for version in ceph("versions")["overall"]] == ["20."]
    assert "noout" not in ceph("osd", "dump")["flags"]
    assert re.search(r"3/3 OSDs up, Ceph 20\.2\.\d+$", status(manifest)["summary"])

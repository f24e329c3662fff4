"""Ceph's causes. Only the exec is replaced, by answers in the shape that Ceph gives them."""

import copy
import functools
import json

import pytest

from plugins.module_utils._ceph.csi import drivers
from plugins.module_utils._ceph.doctor import osds
from plugins.module_utils._ceph.model import admin
from plugins.module_utils._ceph.mon import pod_reports
from plugins.module_utils._ceph.programs import osd_activation
from plugins.module_utils._core.objects import Ref, encoded, merged
from plugins.module_utils._kube.client import ApiError
from plugins.module_utils._kube.ownership import owner_labels
from plugins.module_utils._kube.pod_exec import ExecFailed
from tests.unit.ceph import world
from tests.unit.doctor.clinic import UNREADY, Clinic, claim, codes, commands, crashing, lease, record, unpacked
from tests.unit.support.small_cluster import manifest

PLAYBOOK = "ansible-playbook daytwo.operators.{} -e target_namespace=ns"
CEPH = "kubectl -n ns exec deploy/rook-ceph-tools -- ceph "
OSD_IS_DOWN = {"OSD_DOWN": [], "OSD_HOST_DOWN": [], "PG_DEGRADED": []}
NODES = {"mon-a": "n0", "mon-b": "n1", "mon-c": "n2", "mgr-a": "n0", "osd-0": "n0", "osd-1": "n1", "osd-2": "n2"}


@functools.cache
def running():
    return world.running(osds_per_host=1)


class Ceph(Clinic):
    """Three nodes, each with a monitor and an OSD."""

    def __init__(self):
        keys = {
            "fsid": "the-fsid",
            "mon-secret": "mon-k3y",
            "ceph-username": "client.admin",
            "ceph-secret": "admin-k3y",
        }
        super().__init__(manifest("v1", "Secret", "rook-ceph-mon", metadata={"labels": owner_labels(world.REF)}))
        self.find("Secret", "rook-ceph-mon")["data"] = encoded(keys)
        self.remember()
        for name, node in NODES.items():
            self.add_pod(self.add(copy.deepcopy(running().get("Deployment", f"rook-ceph-{name}"))), node)
        self.quorum = ["a", "b", "c"]
        self.osds_down = []
        # The lines of detail, by the check's code.
        self.checks = {}
        self.muted = []
        self.osd_map = {}
        self.clocks = {}
        self.failure = None
        self.asked = []

    def remember(self, **values):
        self.add(record(world.REF, **running().record.values, **values))

    def answer(self, _client, pod, _container, _command, stdin, seconds):
        self.asked.append((pod["metadata"]["name"], seconds))
        if self.failure:
            raise self.failure  # pylint: disable=raising-bad-type
        answers = self._answers()
        prefixes = [command["arguments"]["prefix"] for command in json.loads(stdin.splitlines()[1])["commands"]]
        replies = [(0, json.dumps(answers[prefix])) if prefix in answers else (-2, "") for prefix in prefixes]
        return json.dumps([{"code": code, "output": output, "message": ""} for code, output in replies])

    def _answers(self):
        checks = {
            code: {
                "severity": "HEALTH_ERR" if code == "OSD_FULL" else "HEALTH_WARN",
                "summary": {"message": "in short"},
                "detail": [{"message": line} for line in lines],
                "muted": code in self.muted,
            }
            for code, lines in self.checks.items()
        }
        worst = "HEALTH_ERR" if "OSD_FULL" in checks else "HEALTH_WARN"
        health = {"status": worst if checks else "HEALTH_OK", "checks": checks}
        osd = {"in": 1, "up_from": 5, "state": ["exists"]}
        all_osds = [{**osd, "osd": i, "uuid": f"uuid-{i}", "up": int(i not in self.osds_down)} for i in range(3)]
        managers = {"active_name": "a", "active_gid": 1, "available": True, "standbys": [], "services": {}}
        groups = {"bytes_used": 40, "bytes_total": 100}
        return {
            "status": {"fsid": "the-fsid", "health": health, "quorum_names": self.quorum, "pgmap": groups},
            "health": health,
            "mon dump": {"mons": [{"name": name, "public_addrs": {"addrvec": []}} for name in "abc"]},
            "mgr dump": {**managers, "modules": [], "always_on_modules": {}, "available_modules": []},
            "osd dump": {"osds": all_osds, "flags": "sortbitwise", "full_ratio": 0.949999988079071, **self.osd_map},
            "osd crush dump": {"devices": []},
            "versions": {},
            "config dump": [{"section": "global", "name": "harmless_name", "value": "from-a-secret"}],
            "fs dump": {},
            "time-sync-status": {"time_skew_status": self.clocks},
        }

    def scale_to_zero(self, *daemons):
        for name in daemons:
            deployment = self.find("Deployment", f"rook-ceph-{name}")
            deployment["spec"]["replicas"] = 0
            deployment["status"] = {"observedGeneration": 1}
            self.remove("Pod", f"rook-ceph-{name}")


@pytest.fixture
def ceph(monkeypatch):
    cluster = Ceph()
    monkeypatch.setattr(admin, "run_in_pod", cluster.answer)
    return cluster


def test_a_healthy_cluster_gives_no_finding_and_takes_one_exec(ceph):
    assert ceph.findings() == []
    assert ceph.asked == [("rook-ceph-mon-a", 20)]


def test_a_dead_node_has_cephs_warnings_as_its_symptoms(ceph):
    ceph.cut_power("n1")
    ceph.quorum, ceph.osds_down, ceph.checks = ["a", "c"], [1], {"MON_DOWN": [], **OSD_IS_DOWN}
    finding = ceph.only_finding("dead-node")
    assert finding["cause"] == "n1 has been unreachable for 4 minutes; monitor b and osd.1 are on it"
    assert [symptom.split()[0] for symptom in finding["symptoms"]] == list(ceph.checks)
    assert commands(finding)[2:] == [
        PLAYBOOK.format("ceph_heal"),
        "ansible-playbook daytwo.operators.apply -e manifests=YOUR_MANIFESTS -e remove_osds=osd.1 --check",
    ]
    assert ceph.logs_read == []


def test_no_removal_is_advised_while_osds_are_down_on_two_nodes(ceph):
    ceph.cut_power("n1")
    ceph.cut_power("n2")
    ceph.osds_down = [1, 2]
    assert codes(ceph.findings()) == ["dead-node", "dead-node"]
    assert "remove_osds" not in ceph.result["report"]


def test_with_every_monitors_node_unreachable_nothing_is_said_to_be_lost(ceph):
    for name in ("n0", "n1", "n2"):
        ceph.cut_power(name)
    assert "unless they still run where Kubernetes cannot see them" in ceph.findings()[-1]["cause"]
    assert "ceph_recover" not in ceph.result["report"]
    assert "remove_osds" not in ceph.result["report"]


def test_an_old_id_is_a_warning_and_accounts_for_no_health_check(ceph):
    osd = {"up_from": 5, "state": []}
    ceph.osd_map = {"osds": [{**osd, "osd": i, "uuid": f"uuid-{i}", "up": i < 3, "in": i < 3} for i in range(4)]}
    ceph.checks = {"SLOW_OPS": []}
    left_over, slow = ceph.findings()
    assert (left_over["severity"], left_over["cause"]) == ("warning", "osd.3 is down and out, with no Deployment")
    assert slow["code"] == "ceph-health"


def test_rooks_operator_in_the_namespace_is_a_finding(ceph):
    ceph.add(manifest("apps/v1", "Deployment", "rook-ceph-operator", spec={"replicas": 1}))
    assert ceph.only_finding("other-owner")["cause"].endswith("managed by Rook, whose operator runs in it")


def test_the_services_are_not_asked_through_a_monitor_that_was_silent(ceph, monkeypatch):
    def answer(client, pod, *arguments):
        ceph.failure = ExecFailed("timed out") if pod["metadata"]["name"] == "rook-ceph-mon-a" else None
        return ceph.answer(client, pod, *arguments)

    monkeypatch.setattr(admin, "run_in_pod", answer)
    ceph.add(record(Ref("CephBlockPool", "ns", "p"), spec={"replicated": {"size": 3}}))
    assert ceph.only_finding("not-examined")["resources"] == ["CephBlockPool/ns/p"]
    assert ceph.asked == [("rook-ceph-mon-a", 20), ("rook-ceph-mon-b", 20)]


def test_a_dead_node_does_not_account_for_an_osd_elsewhere_or_for_another_check(ceph):
    ceph.cut_power("n1")
    ceph.scale_to_zero("osd-2")
    ceph.osds_down, ceph.checks = [1, 2], {**OSD_IS_DOWN, "MON_DISK_LOW": ["mon.a has 9% avail"]}
    _node, osd, check = ceph.findings()
    assert osd["cause"] == "osd.2 is down: its Deployment is scaled to 0"
    assert (check["cause"], check["evidence"]) == ("Ceph reports MON_DISK_LOW (in short)", ["mon.a has 9% avail"])


@pytest.mark.parametrize(
    ("status", "log", "code"),
    [
        (crashing("activate", "initContainerStatuses"), "0 disks on this node hold osd.1 (uuid-1)", "failed-disk"),
        (crashing("osd"), "bdev _aio_thread got r=-5 ((5) Input/output error)\nAborted", "failed-disk"),
        (crashing("osd"), "unable to open OSD superblock on /osd: (2) No such file or directory", "failed-disk"),
        (crashing("osd"), "unable to open OSD superblock on /osd: (13) Permission denied", "stuck-pod"),
        (crashing("activate", "initContainerStatuses"), "2 disks on this node hold osd.1 (uuid-1)", "stuck-pod"),
        (crashing("osd"), "numa node of eth9: (19) No such device\nfailed to fetch mon config", "stuck-pod"),
    ],
)
def test_an_osd_that_crashes_has_a_failed_disk_only_if_its_log_shows_that(ceph, status, log, code):
    ceph.set_pod("rook-ceph-osd-1", status)
    ceph.logs["rook-ceph-osd-1"], ceph.osds_down, ceph.checks = log, [1], OSD_IS_DOWN
    finding = ceph.only_finding(code)
    assert (PLAYBOOK.format("ceph_replace_osd") + " -e osd=osd.1" in commands(finding)) == (code == "failed-disk")
    assert len(finding["symptoms"]) == 3


def test_the_signs_of_a_failed_disk_are_what_the_osds_own_program_says(monkeypatch):
    monkeypatch.setattr(osd_activation, "find_osd", lambda *_arguments: [])
    monkeypatch.setattr(osd_activation, "find_volumes", lambda *_arguments: {})
    for finder in (osd_activation.raw_device, osd_activation.lvm_devices):
        with pytest.raises(osd_activation.Failed) as failure:
            finder("1", "uuid-1", "")
        assert osds._sign_of_a_failed_disk(str(failure.value))[0] == "is gone, blank or unreadable"


def test_a_full_osd_is_named_and_its_pools_are_not_asked(ceph):
    ceph.checks = {"OSD_FULL": ["osd.2 is full"], "OSD_NEARFULL": ["osd.0 is near full"], "POOL_FULL": []}
    ceph.add(record(Ref("CephBlockPool", "ns", "p"), spec={"replicated": {"size": 3}}))
    finding = ceph.only_finding("full-osd")
    assert finding["cause"] == "osd.2 is full (over 95%), so Ceph takes no writes"
    assert CEPH + "osd set-full-ratio 0.96" in commands(finding)
    assert "CephBlockPool/ns/p" in finding["resources"]
    assert "could not be examined" in finding["symptoms"][-1]
    assert len(ceph.asked) == 1


@pytest.mark.parametrize(
    ("skews", "cause"),
    [
        ({"a": 0, "b": 0, "c": -1.5}, "the clock of n2 is 1.50 s behind the others'; monitor c is on it"),
        ({"a": 0, "b": -2.0, "c": -2.01}, "the clock of n0 is 2.00 s ahead of the others'; monitor a is on it"),
    ],
)
def test_the_clock_that_is_off_is_named_even_if_it_is_the_leaders(ceph, skews, cause):
    ceph.checks = {"MON_CLOCK_SKEW": []}
    ceph.clocks = {name: {"skew": s, "health": "HEALTH_WARN" if s else "HEALTH_OK"} for name, s in skews.items()}
    assert ceph.only_finding("clock-skew")["cause"] == cause


def test_a_lost_quorum_asks_no_pod_on_a_dead_node(ceph):
    ceph.cut_power("n0")
    ceph.find("Pod", "rook-ceph-mon-a")["status"]["conditions"] = [{"type": "Ready", "status": "True"}]
    ceph.scale_to_zero("mon-b")
    ceph.set_pod("rook-ceph-mon-c", {**ceph.find("Pod", "rook-ceph-mon-c")["status"], **UNREADY})
    node, quorum = ceph.findings()
    assert (node["code"], quorum["code"], ceph.asked) == ("dead-node", "lost-quorum", [])
    assert quorum["evidence"][:2] == ["Monitor a is on n0, which is down.", "Monitor b is scaled to 0."]
    assert commands(quorum)[-1] == PLAYBOOK.format("ceph_restore_quorum") + " -e surviving_monitor=c"


@pytest.mark.parametrize(("says_it_is_out", "code"), [(True, "lost-quorum"), (False, "not-examined")])
def test_silence_is_a_lost_quorum_only_if_the_monitors_say_so(ceph, monkeypatch, says_it_is_out, code):
    monkeypatch.setattr(pod_reports, "says_it_is_out_of_quorum", lambda _client, _pod: says_it_is_out)
    ceph.failure = ExecFailed("timed out")
    assert "ceph_restore_quorum" not in str(ceph.only_finding(code))
    assert len(ceph.asked) == 2


def test_a_user_who_may_not_exec_is_told_that_ceph_was_not_examined(ceph):
    ceph.failure = ApiError(403, "exec is forbidden")
    assert ceph.only_finding("not-examined")["cause"] == "Ceph itself could not be examined: exec is forbidden"


@pytest.mark.parametrize(
    ("osd_map", "check", "command"),
    [
        ({"flags": "noout,sortbitwise"}, "OSDMAP_FLAGS", "osd unset noout"),
        ({"flags": "pauserd,pausewr"}, "OSDMAP_FLAGS", "osd unset pause"),
        ({"crush_node_flags": {"n1": ["noout"]}}, "OSD_FLAGS", "osd unset-group noout n1"),
        ({"device_class_flags": {"hdd": ["noin"]}}, "OSD_FLAGS", "osd unset-group noin hdd"),
    ],
)
def test_a_flag_is_left_set_unless_its_check_is_muted(ceph, osd_map, check, command):
    ceph.osd_map, ceph.checks = osd_map, {check: []}
    assert commands(ceph.only_finding("flag-left-set")) == [CEPH + command]
    ceph.muted = [check]
    assert ceph.findings() == []


def test_our_own_flag_is_left_set_only_if_no_run_holds_it(ceph):
    ceph.remember(noout=True)
    ceph.osd_map, ceph.checks = {"flags": "noout"}, {"OSDMAP_FLAGS": []}
    assert commands(ceph.only_finding("flag-left-set")) == [PLAYBOOK.format("ceph_heal")]
    ceph.add(lease("daytwo-ceph", 1))
    assert ceph.only_finding("flag-held")["severity"] == "note"
    assert ceph.result["healthy"]


def test_a_maintenance_is_only_noted_even_while_its_node_is_off(ceph):
    ceph.remember(maintenance="n1", noout_hosts=["n1"])
    ceph.scale_to_zero("osd-1")
    plugin = {"metadata": {"labels": owner_labels(drivers.owner("ns"))}, "spec": {"containers": [{"name": "csi"}]}}
    ceph.add_pod({"spec": {"template": plugin}}, "n1", "csi-plugin")
    ceph.cut_power("n1")
    ceph.quorum, ceph.osds_down = ["a", "c"], [1]
    ceph.osd_map, ceph.checks = (
        {"crush_node_flags": {"n1": ["noout"]}},
        {"OSD_FLAGS": [], "MON_DOWN": [], **OSD_IS_DOWN},
    )
    finding = ceph.only_finding("maintenance")
    assert commands(finding) == [PLAYBOOK.format("ceph_maintenance") + " -e node=n1 -e maintenance=exit"]
    assert ceph.result["healthy"]

    ceph.checks["PG_AVAILABILITY"] = []
    assert [(each["code"], each["severity"]) for each in ceph.findings()] == [
        ("ceph-health", "error"),
        ("maintenance", "note"),
    ]


def test_a_paused_upgrade_is_resumed_with_the_users_manifests(ceph, tmp_path):
    ceph.remember(pause={"after": "osd", "osds": 1})
    ceph.checks = {"AUTH_INSECURE_SERVICE_KEY_TYPE": []}
    file = tmp_path / "cluster.json"
    file.write_text(json.dumps(manifest("ceph.rook.io/v1", "CephCluster", "c", spec=world.SPEC)))
    finding = ceph.only_finding("paused-upgrade", manifests=str(file))
    assert finding["cause"] == "the upgrade to old is paused after 1 OSD"
    assert commands(finding) == [f"ansible-playbook daytwo.operators.ceph_upgrade -e manifests={file}"]


def test_a_deletion_that_has_begun_is_not_taken_for_a_lost_quorum(ceph, tmp_path):
    ceph.remember(deleting=True)
    ceph.scale_to_zero("mon-a", "mon-b", "mon-c")
    (tmp_path / "cluster.json").write_text(json.dumps(manifest("ceph.rook.io/v1", "CephCluster", "c", spec=world.SPEC)))
    finding = ceph.only_finding("unfinished-deletion", manifests=str(tmp_path))
    assert commands(finding) == ["ansible-playbook daytwo.operators.delete -e manifests=YOUR_MANIFESTS --check"]


def with_class(ceph, pool, **fields):
    parameters = {"clusterID": "ns", "pool": pool}
    for use in ("provisioner", "node-stage"):
        parameters |= {
            f"csi.storage.k8s.io/{use}-secret-name": "key",
            f"csi.storage.k8s.io/{use}-secret-namespace": "ns",
        }
    body = manifest("storage.k8s.io/v1", "StorageClass", "block", "", provisioner="ns.rbd.csi.ceph.com")
    ceph.osd_map = {"pools": [{"pool_name": "replicapool"}]}
    for each in (merged(body, {"parameters": parameters, **fields}), manifest("v1", "Secret", "key")):
        ceph.add(each)
    ceph.add(claim("data", "block", namespace="shop"))
    ceph.add(claim("other", "somebody-elses", namespace="shop"))


def pending(findings):
    return [finding["cause"].partition(" minutes: ")[2] for finding in findings if finding["code"] == "pending-claim"]


def test_a_users_claim_on_our_class_has_the_real_reason(ceph):
    with_class(ceph, "replicapol")
    assert pending(ceph.findings()) == [
        "its StorageClass block cannot work: Ceph has no pool replicapol; did you mean 'replicapool'?"
    ]
    with_class(ceph, "replicapool")
    assert pending(ceph.findings()) == ["nobody runs its driver ns.rbd.csi.ceph.com"]
    with_class(ceph, "replicapool", volumeBindingMode="WaitForFirstConsumer")
    assert pending(ceph.findings()) == []
    ceph.forbidden = ["persistentvolumeclaims"]
    assert "may not list the claims of all namespaces" in ceph.findings()[-1]["cause"]


def test_a_claim_on_a_sound_class_is_a_symptom_of_a_cluster_that_does_not_serve(ceph):
    with_class(ceph, "replicapool")
    ceph.add(manifest("storage.k8s.io/v1", "CSIDriver", "ns.rbd.csi.ceph.com", ""))
    ceph.checks = {"OSD_FULL": ["osd.2 is full"]}
    assert "the claim shop/data has been Pending for 5 minutes" in ceph.only_finding("full-osd")["symptoms"]


def test_the_bundle_has_cephs_reports_and_neither_its_keys_nor_its_options(ceph, tmp_path):
    for name in list(NODES)[1:]:  # each object takes time to search
        ceph.remove("Pod", f"rook-ceph-{name}")
        ceph.remove("Deployment", f"rook-ceph-{name}")
    ceph.logs["rook-ceph-mon-a"] = "the key is mon-k3y"
    ceph.findings(dest=str(tmp_path / "bundle.tar.gz"))
    files = unpacked(tmp_path / "bundle.tar.gz")
    assert "sortbitwise" in files["CephCluster/ns/c/reports/osd-dump.yaml"]
    assert files["CephCluster/ns/c/logs/rook-ceph-mon-a.mon.log"] == "  the key is (hidden)\n"
    assert "from-a-secret" not in str(files)

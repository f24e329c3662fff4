"""A real three-member etcd with TLS, run as kubeadm runs it, and the lab's real kubelets."""

import base64
import itertools
import json
import re
import ssl
import urllib.request

import pytest

from tests.integration.plan_check import AS_MODULE, in_both_modes, play
from tests.integration.support import create, eventually, get, ok, open_schema, play_controller, refusal, repeating
from tests.lab import images, nodes
from tests.lab.layout import NODES, PROGRAMS, RUN
from tests.lab.playbooks import command, environment, start
from tests.lab.processes import kubectl, run

MEMBERS = {f"etcd-{node.name}": node for node in list(NODES.values())[:3]}
URLS = {name: f"https://{node.address}:2379" for name, node in MEMBERS.items()}
FILES = {"etcd_ca_cert": RUN / "ca.crt", "etcd_cert": RUN / "etcd.crt", "etcd_key": RUN / "etcd.key"}
QUICK = {"etcd_pause_seconds": 0, "etcd_min_size_mib": 10}
MIB = 2**20


def member_pod(name):
    address = MEMBERS[name].address
    peers = ",".join(f"{other}=https://{node.address}:2380" for other, node in MEMBERS.items())
    flags = {
        "name": name,
        "data-dir": "/data",
        "initial-cluster": peers,
        "quota-backend-bytes": 48 * MIB,
        **dict.fromkeys(("listen-client-urls", "advertise-client-urls"), URLS[name]),
        **dict.fromkeys(("listen-peer-urls", "initial-advertise-peer-urls"), f"https://{address}:2380"),
        "election-timeout": 3000,
    }
    for prefix in ("", "peer-"):
        files = {"cert-file": "/pki/etcd.crt", "key-file": "/pki/etcd.key", "trusted-ca-file": "/pki/ca.crt"}
        flags |= {prefix + flag: value for flag, value in {**files, "client-cert-auth": "true"}.items()}
    container = {
        "name": "etcd",
        "image": images.ETCD.name,
        "command": ["etcd", *(f"--{flag}={value}" for flag, value in flags.items())],
        "volumeMounts": [{"name": "pki", "mountPath": "/pki"}, {"name": "data", "mountPath": "/data"}],
    }
    volumes = [
        {"name": "pki", "secret": {"secretName": "etcd"}},
        {"name": "data", "hostPath": {"path": "/var/lib/etcd"}},
    ]
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": name, "namespace": "kube-system", "labels": {"component": "etcd"}},
        "spec": {"nodeName": MEMBERS[name].name, "hostNetwork": True, "containers": [container], "volumes": volumes},
    }


def ask(path, member="etcd-node-1", **body):
    """Through etcd's JSON gateway, which the product does not use."""
    tls = ssl.create_default_context(cafile=FILES["etcd_ca_cert"])
    tls.load_cert_chain(FILES["etcd_cert"], FILES["etcd_key"])
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls))
    with opener.open(f"{URLS[member]}/v3/{path}", json.dumps(body).encode(), timeout=10) as reply:
        return json.load(reply)


def coded(text):
    return base64.b64encode(text.encode()).decode()


def put(key, value="x"):
    ask("kv/put", key=coded(key), value=coded(value))
    return key


def sizes():
    return {name: int(ask("maintenance/status", name)["dbSize"]) for name in MEMBERS}


def add_ballast():
    """By the files' sizes, since the room that a put takes varies, and a fixed count could reach the quota."""
    while min(sizes().values()) < 20 * MIB:
        put("ballast", "x" * (MIB // 4))


def spare_leases():
    return [ask("lease/grant", TTL=600)["ID"] for _number in range(20)]


def compact(leases):
    revision = ask("kv/deleterange", key=coded("ballast"))["header"]["revision"]
    ask("kv/compaction", revision=revision, physical=True)

    def is_free(name):
        status = ask("maintenance/status", name)
        return int(status["dbSizeInUse"]) < int(status["dbSize"]) / 4

    # etcd counts pages as free only after later commits, and a full one takes no put.
    eventually(lambda: ask("lease/revoke", ID=leases.pop()) and all(map(is_free, MEMBERS)))


@pytest.fixture(scope="module")
def etcd(lab):
    addresses = ",".join(f"IP:{node.address}" for node in MEMBERS.values())
    run(
        *(
            "openssl",
            "req",
            "-x509",
            "-newkey",
            "ec",
            "-pkeyopt",
            "ec_paramgen_curve:P-256",
            "-nodes",
            "-subj",
            "/CN=etcd",
        ),
        *("-CA", RUN / "ca.crt", "-CAkey", RUN / "ca.key", "-keyout", FILES["etcd_key"], "-out", FILES["etcd_cert"]),
        *("-addext", f"subjectAltName={addresses}", "-addext", "basicConstraints=critical,CA:FALSE"),
    )
    kubectl(
        "-n", "kube-system", "create", "secret", "generic", "etcd", *(f"--from-file={each}" for each in FILES.values())
    )
    create(*map(member_pod, MEMBERS))
    eventually(lambda: put("started") and sizes())
    kubectl("-n", "kube-system", "wait", "--for=condition=Ready", "pods", "--all")


def defragmentations():
    """When each member began and ended, by its own log."""
    spans = {}
    for name in MEMBERS:
        log = kubectl("-n", "kube-system", "logs", name)
        if times := re.findall(r"^(\S+ \S+) .*(?:starting to defragment|finished defragmenting)", log, re.MULTILINE):
            spans[name] = times
    return spans


def test_members_shrink_one_at_a_time_with_the_leader_last_and_no_write_lost(etcd):
    add_ballast()
    compact(spare_leases())
    before, numbers = sizes(), itertools.count()
    leader = next(
        name
        for name in MEMBERS
        if (status := ask("maintenance/status", name))["leader"] == status["header"]["member_id"]
    )
    assert ok(play("etcd_defrag", **{**QUICK, "etcd_min_size_mib": 100})).changed == 0
    check = ok(play("etcd_defrag", "--check", "--diff", **QUICK))
    assert (len(check.actions), defragmentations()) == (3, {})
    with repeating(lambda: put(f"written/{next(numbers):06}"), pause=0.01) as (acknowledged, _errors):
        real = ok(in_both_modes("etcd_defrag", **QUICK))
    order = sorted(defragmentations().items(), key=lambda item: item[1])
    assert (
        [name for name, _times in order]
        == [each.split()[3] for each in real.actions]
        == [each.split()[3] for each in check.actions]
    )
    assert order[-1][0] == leader
    assert (moments := [time for _name, times in order for time in times]) == sorted(moments)
    assert len(moments) == 6
    assert all(size < before[name] / 10 for name, size in sizes().items())
    assert len(acknowledged) > 20
    for name in MEMBERS:
        stored = ask("kv/range", name, key=coded("written/"), range_end=coded("written0"), keys_only=True)["kvs"]
        assert set(map(coded, acknowledged)) <= {each["key"] for each in stored}
    assert ok(play("etcd_defrag", **QUICK)).changed == 0


def test_a_space_alarm_is_cleared_from_outside_the_cluster_and_after_a_killed_run(etcd):
    def fill():
        for _number in range(100):
            put("ballast", "x" * MIB)

    leases = spare_leases()
    with pytest.raises(OSError, match="429"):
        fill()
    compact(leases)
    outside = {"etcd_endpoints": URLS["etcd-node-2"], **FILES, "etcd_pause_seconds": 1}
    path = {"PATH": f"{environment()['PATH']}:{PROGRAMS}/bin"}
    start(command("etcd_defrag", **outside), env=path).read_until("defragment the member").kill(whole_tree=True)
    resumed = ok(start(command("etcd_defrag", **outside), env=path).finish())
    assert [each.split()[0] for each in resumed.actions] == ["defragment", "defragment", "clear"]
    assert put("after") == "after"


def test_with_a_member_down_it_refuses(etcd):
    add_ballast()
    compact(spare_leases())
    before = ask("maintenance/status")["dbSize"]
    kubectl("-n", "kube-system", "delete", "pod", "etcd-node-3")
    assert "the member etcd-node-3 is not healthy" in refusal(play("etcd_defrag", **QUICK))
    assert ask("maintenance/status")["dbSize"] == before


def test_it_leaves_the_work_to_openshift_unless_that_is_turned_off(etcd):
    create(open_schema("operator.openshift.io", "Etcd", "etcds", "Cluster"))
    eventually(
        lambda: (
            create({"apiVersion": "operator.openshift.io/v1", "kind": "Etcd", "metadata": {"name": "cluster"}}) or True
        )
    )
    play_controller(
        "default", "etcd/cluster", {"conditions": [{"type": "DefragControllerDisabled", "status": "False"}]}
    )
    skipped = ok(play("etcd_defrag", **QUICK))
    assert (skipped.changed, skipped.says("OpenShift's etcd operator defragments this cluster itself")) == (0, True)
    play_controller("default", "etcd/cluster", {"conditions": [{"type": "DefragControllerDisabled", "status": "True"}]})
    assert "is not healthy" in refusal(play("etcd_defrag", **QUICK))


def test_the_node_report_tells_what_each_kubelet_runs_with():
    nodes.reconfigure(
        NODES["node-4"], cpuManagerPolicy="static", reservedSystemCPUs="0", topologyManagerPolicy="restricted"
    )
    play_controller("default", "node/node-2", {"capacity": {"example.com/gpu": "2"}})
    eventually(lambda: "example.com/gpu" in get("default", "node/node-2")["status"]["allocatable"])
    report = {each["name"]: each for each in ok(play("node_report")).stats["daytwo_status"]}
    assert ok(play("node_report", **AS_MODULE)).stats["daytwo_status"] == list(report.values())
    policies = {name: (each["cpuManagerPolicy"], each["topologyManagerPolicy"]) for name, each in report.items()}
    assert policies == {**dict.fromkeys(NODES, ("none", "none")), "node-4": ("static", "restricted")}
    state = json.loads((NODES["node-4"].folder / "lib/kubelet/cpu_manager_state").read_text())
    assert state["policyName"] == "static"
    devices = {name: each["devices"] for name, each in report.items() if each["devices"]}
    assert devices == {"node-2": {"example.com/gpu": {"capacity": "2", "allocatable": "2"}}}

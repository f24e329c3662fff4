"""What the daemons' pods are made of, and where they go."""

import subprocess
from dataclasses import replace

import pytest

from plugins.module_utils._ceph.mgr import objects as mgr_objects
from plugins.module_utils._ceph.mon import objects as mon_objects
from plugins.module_utils._ceph.osd import deployments
from plugins.module_utils._ceph.pods.placement import place_monitors
from plugins.module_utils._core.errors import Refusal
from tests.unit.ceph.world import (
    NODES,
    edited,
    running,
    seat,
    unborn,
)


def arguments_of(cluster):
    bodies = (mgr_objects.deployment(cluster, "a"), deployments.deployment(cluster, seat(0)))
    return [body["spec"]["template"]["spec"]["containers"][0]["args"] for body in bodies]


@pytest.mark.parametrize(
    ("spec", "override", "binds"),
    [
        ({}, "", [True, True]),
        ({"cephConfig": {"global": {"public_network": "192.0.2.0/24"}}}, "", [False, False]),
        ({"cephConfig": {"osd/host:n0": {"public network": "192.0.2.0/24"}}}, "", [True, False]),
        ({"cephConfigFromSecret": {"global": {"public_network": {"name": "a", "key": "b"}}}}, "", [False, False]),
        ({}, "[global]\r\n  public network = 192.0.2.0/24 # front\r\n", [False, False]),
        ({}, "[global]\n; public network = 192.0.2.0/24\ncluster network = 192.0.2.0/24\n", [True, True]),
        ({}, '[global]\npublic network = ""\n', [True, True]),
        ({"network": {"provider": ""}}, "[global]\npublic_network = 192.0.2.0/24\n", [True, True]),
    ],
)
def test_a_public_network_decides_wherever_it_is_named(spec, override, binds):
    cluster = replace(edited(running(), **spec), override=override)
    assert ["--public-addr=$(ROOK_POD_IP)" in each for each in arguments_of(cluster)] == binds


def test_a_daemon_gets_as_many_open_files_as_it_may_and_its_arguments_as_they_are():
    *shell, _binary = mgr_objects.deployment(running(), "a")["spec"]["template"]["spec"]["containers"][0]["command"]
    as_kubernetes_runs_it = [word.replace("$$", "$") for word in shell]
    limited = ["sh", "-c", 'ulimit -S -n 100; ulimit -H -n 200; exec "$@"', "sh"]
    report = ["sh", "-c", 'ulimit -S -n; echo "$0"', "two $words"]
    assert subprocess.check_output([*limited, *as_kubernetes_runs_it, *report], text=True) == "200\ntwo $words\n"


def test_selinux_lets_only_pods_with_host_folders_at_them():
    cluster = running()
    monitor, manager = mon_objects.deployment(cluster, cluster.monitors[0]), mgr_objects.deployment(cluster, "a")
    assert monitor["spec"]["template"]["spec"]["securityContext"] == {"seLinuxOptions": {"type": "spc_t"}}
    assert "securityContext" not in manager["spec"]["template"]["spec"]


def test_a_node_with_no_internal_address_is_refused_with_the_way_on():
    with pytest.raises(Refusal, match=r"kubectl annotate node n0 network\.rook\.io/mon-ip="):
        place_monitors(unborn({name: replace(node, address="") for name, node in NODES.items()}))

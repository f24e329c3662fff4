"""The options and manager modules that the cluster's spec implies."""

from dataclasses import replace

import pytest

from plugins.module_utils._ceph.cluster_wide.config import ConfigState, ConfigStep
from plugins.module_utils._ceph.mgr import modules as mgr_modules
from plugins.module_utils._core.errors import Refusal
from tests.unit.ceph.world import (
    edited,
    reporting,
    running,
)


def configured(cluster):
    return ConfigStep().plan(ConfigState(**cluster.as_fields()))


def balancing(mode, image="new", oldest_client="luminous", enabled=True):
    module = {"name": "balancer", "enabled": enabled, "settings": {"balancerMode": mode}}
    cluster = edited(running(), cephVersion={"image": image}, mgr={"modules": [module]})
    return reporting(cluster, osd_map={"require_min_compat_client": oldest_client})


def test_the_manager_serves_the_daemons_counters_unless_told_otherwise():
    option = "mgr/prometheus/exclude_perf_counters"

    def value(**changes):
        return configured(edited(running(), **changes)).actions[0].values.get(f"mgr {option}")

    assert value() == "false"
    assert value(cephConfig={"mgr": {option: "true"}}) == "true"
    assert value(cephConfig={"global": {option: "true"}}) is None
    assert value(monitoring={"metricsDisabled": True}) is None


def test_a_read_mode_needs_ceph_19_and_shuts_out_no_client_unasked():
    with pytest.raises(Refusal, match="needs Ceph 19"):
        configured(balancing("read", "old", "reef"))
    with pytest.raises(Refusal, match="set-require-min-compat-client reef"):
        configured(balancing("upmap-read"))
    for cluster in (balancing("upmap-read", oldest_client="squid"), balancing("upmap", "old")):
        assert "mgr mgr/balancer/mode" in configured(cluster).actions[0].values
    first, _options = configured(reporting(balancing("upmap-read"), osds={})).actions
    assert first.commands[0]["arguments"]["version"] == "reef"


def test_modules_that_ceph_or_another_field_switches_are_left_alone():
    cluster = edited(running(), mgr={"modules": [{"name": "pg_autoscaler"}, {"name": "dashboard", "enabled": True}]})
    managers = replace(cluster.report.managers, always_on=frozenset({"pg_autoscaler"}))
    assert mgr_modules.switches(cluster, managers) == []
    options = configured(balancing("read", enabled=False)).actions[0].values
    assert options["mgr mgr/balancer/active"] == "false"
    assert "mgr mgr/balancer/mode" not in options

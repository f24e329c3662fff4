"""The pure planners against a model of Ceph and Kubernetes, through crashes, lost nodes and edits.

The model is the test's own. It proves the order of what the planners decide, not how real Ceph behaves.
"""

import itertools
import random
from dataclasses import replace

import pytest

from plugins.module_utils._ceph.mgr.step import ManagerStep
from plugins.module_utils._ceph.model.admin import CephCommands
from plugins.module_utils._ceph.model.cluster import Cluster
from plugins.module_utils._ceph.mon.step import MonitorState, MonitorStep
from plugins.module_utils._ceph.osd.inventory import deployment_changes, osds_to_run
from plugins.module_utils._ceph.osd.state import OsdState
from plugins.module_utils._ceph.osd.step import OsdStep
from plugins.module_utils._ceph.record.cluster import ClusterRecord
from plugins.module_utils._ceph.releases import Version
from plugins.module_utils._ceph.restarts.osd_batches import Clearance, candidates
from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._core.objects import Ref
from plugins.module_utils._engine.actions import Apply, Delete
from plugins.module_utils._engine.record import Remember
from tests.unit.ceph.world import REF, decide, edited, live, running


class World:
    def __init__(self, seed, hosts, osds_per_host):
        self.random = random.Random(seed)
        self.cluster = running(hosts, osds_per_host)
        self.host_of = {osd_id: f"n{osd_id // osds_per_host}" for osd_id in self.cluster.report.osds}
        self.objects, self.record = dict(self.cluster.existing), dict(self.cluster.record.values)
        self.monitor_map, self.flags, self.required = set("abc"), set(), "reef"
        self.starting, self.lost, self.process_ids, self.clock = set(), None, itertools.count(2), 0
        self.manager_process = 1

    def daemons(self, daemon_type):
        labelled = (
            (ref, body["metadata"].get("labels", {})) for ref, body in self.objects.items() if ref.kind == "Deployment"
        )
        return {labels["ceph_daemon_id"]: ref for ref, labels in labelled if labels["ceph_daemon_type"] == daemon_type}

    def is_up(self, ref):
        host = self.objects[ref]["spec"]["template"]["spec"].get("nodeSelector", {}).get("kubernetes.io/hostname")
        return ref not in self.starting and (host is None or host != self.lost)

    def quorum(self):
        return sorted(name for name, ref in self.daemons("mon").items() if name in self.monitor_map and self.is_up(ref))

    def hosts_down(self, also=()):
        up = {int(name) for name, ref in self.daemons("osd").items() if self.is_up(ref)} - set(also)
        return {host for osd_id, host in self.host_of.items() if osd_id not in up}

    def version(self, ref):
        return Version.within(self.objects[ref]["metadata"]["labels"]["ceph-version"])

    def observe(self):
        report, osds = self.cluster.report, self.daemons("osd")
        manager_is_up = self.is_up(self.daemons("mgr")["a"])
        report = replace(
            report,
            monitors=tuple(self.monitor_map),
            quorum=tuple(self.quorum()),
            managers=replace(report.managers, available=manager_is_up, processes={"a": self.manager_process}),
            osds={osd_id: replace(osd, up=self.is_up(osds[str(osd_id)])) for osd_id, osd in report.osds.items()},
            versions={
                kind: {self.version(ref): 1 for ref in self.daemons(kind).values() if self.is_up(ref)}
                for kind in ("mon", "mgr", "osd")
            },
            osd_map={**report.osd_map, "flags": ",".join(self.flags), "require_osd_release": self.required},
        )
        existing = {
            ref: {**body, "status": {**body["status"], "availableReplicas": int(self.is_up(ref))}}
            if ref.kind == "Deployment"
            else body
            for ref, body in self.objects.items()
        }
        nodes = {name: replace(node, ready=name != self.lost) for name, node in self.cluster.nodes.items()}
        has_quorum = 2 * len(report.quorum) > len(self.monitor_map)
        return replace(
            self.cluster,
            existing=existing,
            record=ClusterRecord(REF, dict(self.record)),
            report=report if has_quorum else None,
            nodes=nodes,
            now=self.clock,
        )

    def plan(self, stage):
        seen = self.observe()
        if stage == "mon":
            objection = (
                "no quorum"
                if 2 * (len(self.quorum()) - 1) <= len(self.monitor_map) and len(self.monitor_map) > 2
                else ""
            )
            return decide(MonitorStep(), MonitorState, seen, objection=objection)
        if stage == "mgr":
            return decide(ManagerStep(), Cluster, seen)
        state = OsdState(**seen.as_fields())
        asked = candidates(seen, map(int, deployment_changes(state, osds_to_run(state)).restarts))
        answers = {batch: "too few copies" if len(self.hosts_down(batch)) > 1 else "" for batch in asked}
        return decide(OsdStep(), OsdState, seen, clearance=Clearance({}, answers))

    def perform(self, actions):
        quorum, hosts_down = self.quorum(), self.hosts_down()
        for action in actions:
            self.carry_out(action)
        if len(self.quorum()) < len(quorum) and len(self.monitor_map) > 2:
            assert 2 * len(self.quorum()) > len(self.monitor_map), "the quorum was lost"
        assert len(self.hosts_down()) <= max(len(hosts_down), 1), "a second failure domain was stopped"
        stages = [[self.version(ref) for ref in self.daemons(kind).values()] for kind in ("mon", "mgr", "osd")]
        assert all(min(earlier) >= max(later) for earlier, later in itertools.pairwise(stages))

    def carry_out(self, action):
        if isinstance(action, Remember):
            self.record = {key: value for key, value in (self.record | action.changes).items() if value is not None}
        elif isinstance(action, Delete):
            del self.objects[Ref.of(action.live)]
        elif isinstance(action, Apply):
            self.objects[ref := Ref.of(action.wanted)] = live(action.wanted)
            self.starting |= {ref} if ref.kind == "Deployment" else set()
        elif isinstance(action, CephCommands):
            (arguments,) = (command["arguments"] for command in action.commands)
            self.monitor_map -= {arguments["name"]} if arguments["prefix"] == "mon remove" else set()
            self.flags = {"osd set": {"noout"}, "osd unset": set()}.get(arguments["prefix"], self.flags)
            self.required = arguments.get("release", self.required)

    def let_daemons_start(self, chance):
        self.clock += 100
        self.starting = {ref for ref in sorted(self.starting) if ref in self.objects and self.random.random() > chance}
        if self.is_up(self.daemons("mgr")["a"]) and self.record.get("stopped_manager") == self.manager_process:
            self.manager_process = next(self.process_ids)
        if 2 * len(self.quorum()) > len(self.monitor_map):
            retiring = {each["name"] for each in self.record["monitors"] if each["retiring"]}
            self.monitor_map |= {
                name for name, ref in self.daemons("mon").items() if self.is_up(ref) and name not in retiring
            }

    def disturb(self):
        event = self.random.choice(["image", "count", "labels", "node", "heal", None, None, None, None])
        if event == "node":
            can_lose = not self.starting and len(self.quorum()) == len(self.monitor_map) > 2
            self.lost = self.random.choice(sorted(self.cluster.nodes)) if can_lose and not self.lost else None
        elif event == "heal":
            self.cluster = replace(self.cluster, healing=not self.cluster.healing)
        elif event:
            edits = {
                "image": {"cephVersion": {"image": "new"}},
                "count": {"mon": {"count": self.random.choice([1, 3, 5])}},
                "labels": {"labels": {"all": {"n": str(self.clock)}}},
            }
            self.cluster = edited(self.cluster, **edits[event])


@pytest.mark.parametrize(("seed", "hosts", "osds_per_host"), [*((seed, 3, 2) for seed in range(16)), (25, 4, 250)])
def test_no_step_is_unsafe_and_the_cluster_always_converges(seed, hosts, osds_per_host):
    world = World(seed, hosts, osds_per_host)
    world.cluster = edited(world.cluster, cephVersion={"image": "new"}, storage={"osdMaxUpdatesInParallel": 250})
    for _turn in range(60 if osds_per_host < 10 else 3):
        world.disturb()
        try:
            actions = world.plan(world.random.choice(["mon", "mon", "mgr", "osd"])).actions
        except Refusal as refusal:
            assert "nodes can take one" in str(refusal)  # noqa: PT017
            continue
        world.perform(actions[: world.random.randint(0, 2 * len(actions))])  # the run may die after any of them
        world.let_daemons_start(0.5)

    world.lost, world.cluster = None, replace(world.cluster, healing=False)
    for stage in ("mon", "mgr", "osd"):
        for _turn in range(100):
            world.let_daemons_start(1)
            if (plan := world.plan(stage)).is_done:
                break
            world.perform(plan.actions)
        assert plan.is_done, plan.waiting_for
    assert len(world.quorum()) == len(world.monitor_map) == len(world.daemons("mon")) == world.cluster.spec.mon.wanted
    assert len({each["address"] for each in world.record["monitors"]}) == len(world.monitor_map)
    assert {world.version(ref).major for kind in ("mon", "mgr", "osd") for ref in world.daemons(kind).values()} == {19}
    assert (world.flags, world.required) == (set(), "squid")

"""What workbenches might find on the nodes of a cluster that is to be recovered."""

from dataclasses import replace

from plugins.module_utils._ceph.lifecycle.recovery import progress, workbenches
from plugins.module_utils._ceph.lifecycle.recovery.progress import Progress
from plugins.module_utils._ceph.lifecycle.recovery.state import RecoveryState
from plugins.module_utils._ceph.lifecycle.recovery.step import RecoveryStep
from plugins.module_utils._ceph.lifecycle.recovery.workbenches import Workbench
from plugins.module_utils._core.kinds import Resource
from plugins.module_utils._engine.probes import Phase
from tests.unit.ceph import world

NODES = {name: world.NODES[name] for name in ("n0", "n1", "n2")}
STORAGE = {"useAllNodes": True, "devices": [{"name": "sdb"}]}
MAPS = {
    "fsid": "fsid",
    "osd_epoch": 50,
    "osd_release": "reef",
    "osds": [{"id": i, "uuid": f"uuid-{i}", "is_needed": True, "host": f"n{i}"} for i in range(3)],
}


def store(name, **changes):
    keys = {"client.admin": {"key": "old-admin", "caps": {"mon": "allow *"}}}
    keys |= {f"osd.{i}": {"key": f"label-{i}", "caps": {}} for i in range(3)}
    whole = {"release": 18, "commits": 900, "members": list("abc"), "keys": keys, "monitor_key": "old-mon"}
    return {"name": name, **MAPS, **whole, **changes}


def damaged(name):
    return {"name": name, "damage": "it is empty"}


def disk(number, fsid="fsid", **changes):
    label = {"uuid": f"uuid-{number}", "fsid": fsid, "finished": True}
    return {"path": "/dev/sdb", "names": ["/dev/sdb"], "bytes": 10**10, "label": label, **changes}


def opened(number, **changes):
    return {f"uuid-{number}": {"id": number, "epoch": 50, "key": f"label-{number}", **changes}}


def notes(number, **changes):
    """Of the node with this number, which has one monitor and one OSD. None leaves a subject unread."""
    found = {"stores": [store("abc"[number])], "disks": [disk(number)], "osds": opened(number), **changes}
    return {subject: findings for subject, findings in found.items() if findings is not None}


def without_objects(**spec):
    """Kubernetes is lost."""
    return RecoveryState(**world.unborn(NODES, storage=STORAGE, **spec).as_fields(), is_confirmed=True)


def with_objects():
    """Kubernetes has everything, and Ceph is silent."""
    cluster = world.edited(replace(world.running(osds_per_host=1), nodes=NODES, report=None), storage=STORAGE)
    return RecoveryState(**cluster.as_fields(), is_confirmed=True)


def stopped(cluster):
    scaled = [{**body, "spec": {**body["spec"], "replicas": 0}} for body in cluster.all_daemons]
    return world.with_objects(cluster, scaled)


def at(cluster, so_far):
    return replace(world.with_objects(cluster, [progress.config_map(cluster, so_far)]), progress=so_far)


def found(cluster=None, everywhere=None, **by_node):
    """With a workbench on each node. Each argument changes the usual notes."""
    cluster = stopped(cluster or without_objects())
    cluster = at(cluster, cluster.progress or Progress())
    benches = {}
    for number, name in enumerate(NODES):
        changes = {**(everywhere or {}), **by_node.get(name, {})}
        pod = {"spec": {"nodeName": name}}
        benches[name] = Workbench(
            world.live(workbenches.job(cluster, name)), Phase.RUNNING, pod, notes(number, **changes)
        )
    return replace(cluster, benches=benches)


def decide(cluster):
    return RecoveryStep().decide(Resource(world.REF, cluster.spec, cluster.given_spec), cluster)


def texts(actions):
    return [str(action) for action in actions]
